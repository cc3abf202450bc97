// Carries a run out: starts engines, restarts those that die, and keeps the results in the history as they come.
#pragma once

#include "runs/engine.h"
#include "runs/history.h"
#include "runs/history_writer.h"
#include "runs/pass_queue.h"
#include "runs/simulator.h"

namespace clscope {

class RunExecutor {
public:
    /// Starts once the event loop runs. `finished` is called once, from the event loop.
    RunExecutor(Run planned, const Host& host, Engines engines, std::function<void()> finished, RunPtr base = {});

    const Run& run() const { return m_queue.run(); }
    Progress progress() const { return m_queue.progress(); }
    /// Why the history could not keep the run; empty if it could.
    std::string historyProblem() const { return m_history.problem(); }
    /// For what is shown and saved from here on. The history's own copy is changed by annotate().
    void setAnnotation(const Annotation& annotation);
    /// Asks the engine to stop, and kills it after half a second.
    void stop(RunStatus outcome = RunStatus::Cancelled);

private:
    void advance();
    void adopt(const Strings& libraries, Engine& engine);
    void handle(const Event& event);
    void finish(RunStatus outcome);

    PassQueue m_queue;
    Engines m_engines;
    std::function<void()> m_finished;
    Clock::time_point m_start = Clock::now();
    QTimer m_checkpoints;
    HistoryWriter m_history;
    std::optional<PassQueue::Step> m_step;
    bool m_isLoading = false;
    std::unique_ptr<Simulator> m_simulator;
    std::optional<RunStatus> m_stopping;
};

} // namespace clscope
