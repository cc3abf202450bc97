// One clscope-simulator as a child process, on this machine, under limits of time and memory.
#pragma once

#include "kernel/counts/counts.h"

#include <QTimer>

class QProcess;

namespace clscope {

class Simulator {
public:
    /// `finished` is called once, from the event loop, and may destroy this. Whatever went wrong is the counts'
    /// problem.
    Simulator(const explain::Simulation& simulation, std::function<void(const explain::Counts&)> finished);
    ~Simulator();
    Simulator(const Simulator&) = delete;
    Simulator& operator=(const Simulator&) = delete;

private:
    void exited();
    void finish(const explain::Counts& counts);

    std::function<void(const explain::Counts&)> m_finished;
    QProcess* m_process;
    QTimer m_deadline;
};

} // namespace clscope
