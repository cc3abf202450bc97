// One clscope-engine as a child process, here or behind ssh.
#pragma once

#include "model/protocol.h"
#include "runs/engine_death.h"

#include <QTimer>

class QProcess;

namespace clscope {

/// clscope-engine, beside this program or where it was installed.
std::string localEnginePath();

class Engine {
public:
    /// An empty host is this machine, which alone gets the `variables`, as NAME=VALUE. The handlers may destroy the
    /// engine.
    Engine(const std::string& host, double timeoutSeconds, const Strings& variables = {});
    /// Kills the process and its group, and never waits for it: a process stuck in a driver may not be reapable.
    ~Engine();
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;

    void send(const Request& request);
    /// For the requests from here on.
    void setTimeout(double seconds) { m_deadline.setInterval(static_cast<int>(seconds * 1000)); }

    std::function<void(const Event&)> onEvent;
    /// Called at most once.
    std::function<void(const EngineDeath&)> onDeath;

private:
    void readEvents();
    void readErrors();
    void exited();
    void die(const EngineDeath& death);

    std::string m_host;
    QProcess* m_process;
    QTimer m_deadline;
    QTimer m_heartbeat;
    Clock::time_point m_lastHeard;
    std::string m_errors; ///< the end of its standard error
    int m_unanswered = 0;
    bool m_greeted = false;
    std::shared_ptr<bool> m_alive = std::make_shared<bool>(true);
};

/// Running engines, by the libraries that they have loaded.
using Engines = std::map<Strings, std::unique_ptr<Engine>>;

} // namespace clscope
