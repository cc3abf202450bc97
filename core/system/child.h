// Running a program in the foreground, as env and timeout do.
#pragma once

#include "model/text.h"

#include <map>
#include <stdexcept>

namespace clscope {

namespace launch_status {
inline constexpr int cannotStart = 125;
inline constexpr int cannotRun = 126;
inline constexpr int notFound = 127;
} // namespace launch_status

struct LaunchError : std::runtime_error {
    LaunchError(int exitStatus, const std::string& message) : std::runtime_error(message), status(exitStatus) {}
    int status;
};

struct Ending {
    int status; ///< as a shell reports it
    int signal = 0;
};

/// The file that a name stands for, by PATH. Throws LaunchError if there is none that can be run.
std::string findProgram(const std::string& name);

/// Differs once another file has taken the name; 0 if there is none.
std::uint64_t fileIdentity(const std::string& path);
/// A zombie is not.
bool isRunning(std::int64_t pid);

struct Foreground {
    Strings command;
    std::map<std::string, std::string> variables; ///< over ours
    int output = -1;                              ///< in place of our standard output
    std::function<void(int pid)> started;
};

/// The program shares our streams and terminal. Signals that are sent to us alone are passed on.
class RunningProgram {
public:
    /// Throws LaunchError.
    explicit RunningProgram(const Foreground& program);
    ~RunningProgram();
    RunningProgram(const RunningProgram&) = delete;
    RunningProgram& operator=(const RunningProgram&) = delete;

    bool hasEnded() const;
    /// Once.
    Ending wait();

private:
    int m_pid = 0;
    int m_witness = 0;
};

/// Throws LaunchError.
Ending runInForeground(const Foreground& program);
/// Ends by the same signal, if there was one, for a shell stops a loop only then. Otherwise returns the status.
int endLike(const Ending& ending);

} // namespace clscope
