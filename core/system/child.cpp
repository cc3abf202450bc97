#include "system/child.h"

#include "model/formatted.h"
#include "system/files.h"

#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace clscope {
namespace {

constexpr std::array passedOn{SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGALRM};
volatile std::sig_atomic_t foregroundPid = 0;

LaunchError launchError(const std::string& name, int error)
{
    return {error == ENOENT ? launch_status::notFound : launch_status::cannotRun,
            formatted("Cannot run {}: {}.", oneLine(name), std::strerror(error))};
}

/// While it lives, signals go to the program. They are held back until there is one.
class SignalRelay {
public:
    SignalRelay()
    {
        sigset_t held;
        sigemptyset(&held);
        for (const int number : passedOn)
            sigaddset(&held, number);
        ::pthread_sigmask(SIG_BLOCK, &held, &m_mask);
    }
    SignalRelay(const SignalRelay&) = delete;
    SignalRelay& operator=(const SignalRelay&) = delete;

    /// After the fork, so that the program inherits the dispositions that we were given.
    void relayTo(pid_t pid)
    {
        foregroundPid = pid;
        struct sigaction relay{};
        relay.sa_flags = SA_SIGINFO | SA_RESTART;
        relay.sa_sigaction = [](int number, siginfo_t* info, void*) {
            if (info->si_code <= 0 && foregroundPid > 0) // what the terminal sends has reached the program already
                ::kill(foregroundPid, number);
        };
        for (const int number : passedOn)
            ::sigaction(number, &relay, nullptr);
        release();
    }

    void release() const { ::pthread_sigmask(SIG_SETMASK, &m_mask, nullptr); }

    /// The handlers stay, so that a second Ctrl-C cannot cut short what is saved of the program.
    ~SignalRelay()
    {
        foregroundPid = 0;
        release();
    }

private:
    sigset_t m_mask{};
};

Strings environmentWith(const std::map<std::string, std::string>& variables)
{
    Strings entries;
    for (char** entry = environ; *entry; ++entry)
        if (!variables.contains(split(*entry, '=').front()))
            entries.emplace_back(*entry);
    for (const auto& [name, value] : variables)
        entries.push_back(name + "=" + value);
    return entries;
}

std::vector<char*> pointersTo(const Strings& texts)
{
    auto pointers = mapped(texts, [](const std::string& text) { return const_cast<char*>(text.c_str()); });
    pointers.push_back(nullptr);
    return pointers;
}

} // namespace

std::string findProgram(const std::string& name)
{
    const char* path = std::getenv("PATH");
    const auto inFolder = [&](const std::string& folder) { return (folder.empty() ? "." : folder) + "/" + name; };
    const auto files = name.find('/') != std::string::npos || name.empty()
                           ? Strings{name}
                           : mapped(split(path ? path : "/bin:/usr/bin", ':'), inFolder);
    int error = ENOENT;
    for (const auto& file : files)
        if (struct stat status{}; ::stat(file.c_str(), &status) == 0) {
            if (S_ISREG(status.st_mode) && ::access(file.c_str(), X_OK) == 0)
                return file;
            error = EACCES;
        }
    throw launchError(name, error);
}

std::uint64_t fileIdentity(const std::string& path)
{
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

bool isRunning(std::int64_t pid)
{
    const auto status = firstLine(formatted("/proc/{}/stat", pid)); // "pid (name) state …"
    return !status.empty() && status.compare(status.rfind(')'), 3, ") Z") != 0;
}

Ending runInForeground(const Foreground& program)
{
    const auto environment = environmentWith(program.variables);
    const auto variables = pointersTo(environment);
    const auto arguments = pointersTo(program.command);
    SignalRelay relay;
    int report[2]; // it closes on exec, and otherwise carries the error
    const pid_t pid = ::pipe2(report, O_CLOEXEC) == 0 ? ::fork() : -1;
    if (pid < 0)
        throw LaunchError(launch_status::cannotStart, formatted("Cannot start a process: {}.", std::strerror(errno)));
    if (pid == 0) {
        relay.release();
        if (program.output >= 0)
            ::dup2(program.output, STDOUT_FILENO);
        ::execvpe(arguments.front(), arguments.data(), variables.data());
        const int error = errno;
        ::_exit(::write(report[1], &error, sizeof error) < 0);
    }
    std::signal(SIGCHLD, SIG_DFL); // if it were ignored, there would be no status to wait for
    relay.relayTo(pid);
    ::close(report[1]);
    int error = 0;
    const bool failed = ::read(report[0], &error, sizeof error) > 0;
    ::close(report[0]);
    if (!failed && program.started)
        program.started(pid);
    int status = 0;
    ::waitpid(pid, &status, 0);
    if (failed)
        throw launchError(program.command.front(), error);
    return WIFSIGNALED(status) ? Ending{128 + WTERMSIG(status), WTERMSIG(status)} : Ending{WEXITSTATUS(status)};
}

} // namespace clscope
