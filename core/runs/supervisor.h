// Carries a run out: starts engines, restarts those that die, and keeps the results in the history as they come.
#pragma once

#include "runs/engine.h"
#include "runs/recorder.h"
#include "runs/schedule.h"

namespace clscope {

class Supervisor {
public:
    /// Starts once the event loop runs. `finished` is called once, from the event loop.
    Supervisor(Run planned, const Host& host, Engines engines, std::function<void()> finished);

    const Run& run() const { return m_schedule.run(); }
    Progress progress() const { return m_schedule.progress(); }
    /// Why the history could not keep the run; empty if it could.
    std::string historyProblem() const { return m_recorder.problem(); }
    /// Asks the engine to stop, and kills it after half a second.
    void stop(RunStatus outcome = RunStatus::Cancelled);

private:
    void advance();
    void adopt(const Strings& libraries, Engine& engine);
    void handle(const Event& event);
    void finish(RunStatus outcome);

    Schedule m_schedule;
    Engines m_engines;
    std::function<void()> m_finished;
    Clock::time_point m_start = Clock::now();
    QTimer m_checkpoints;
    Recorder m_recorder;
    std::optional<Schedule::Step> m_step;
    std::optional<RunStatus> m_stopping;
};

} // namespace clscope
