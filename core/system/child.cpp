#include "system/child.h"

#include "model/formatted.h"
#include "system/files.h"

#include <csignal>
#include <cstring>
#include <span>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace clscope {
namespace {

constexpr std::array passedOn{SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGALRM};
volatile std::sig_atomic_t foregroundPid = 0;
volatile std::sig_atomic_t witnessSocket = -1;

LaunchError launchError(const std::string& name, int error)
{
    return {error == ENOENT ? launch_status::notFound : launch_status::cannotRun,
            formatted("Cannot run {}: {}.", oneLine(name), std::strerror(error))};
}

sigset_t setOf(std::span<const int> numbers)
{
    sigset_t set;
    sigemptyset(&set);
    for (const int number : numbers)
        sigaddset(&set, number);
    return set;
}

/// Nothing tells a signal to our process group from one to us alone, and the former has reached the program already.
/// So another member of the group holds its signals back, and is asked whether it has had that one too.
pid_t startWitness()
{
    int ends[2];
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return -1;
    const pid_t pid = ::fork();
    if (pid != 0) {
        ::close(ends[1]);
        witnessSocket = ends[0];
        return pid;
    }
    ::prctl(PR_SET_NAME, "signal-witness"); // so that killall, which spares the program, spares it too
    ::dup2(ends[1], 0);
    ::closefrom(1);
    for (int number = 0; ::read(0, &number, sizeof number) == sizeof number;) {
        const auto one = setOf({&number, 1});
        const timespec patience{0, 20'000'000};
        const char had = ::sigtimedwait(&one, nullptr, &patience) == number ? 1 : 0;
        ::send(0, &had, 1, MSG_NOSIGNAL);
    }
    ::_exit(0);
}

void relay(int number, siginfo_t* info, void*)
{
    const int error = errno;
    char reachedTheGroup = 0;
    if (::send(witnessSocket, &number, sizeof number, MSG_NOSIGNAL) > 0)
        ::recv(witnessSocket, &reachedTheGroup, 1, 0);
    if (!reachedTheGroup && info->si_code <= 0 && foregroundPid > 0)
        ::kill(foregroundPid, number);
    errno = error;
}

/// The handlers stay, so that a second Ctrl-C cannot cut short what is saved of the program.
void relayTo(pid_t pid)
{
    foregroundPid = pid;
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    action.sa_mask = setOf(passedOn);
    action.sa_sigaction = relay;
    for (const int number : passedOn)
        ::sigaction(number, &action, nullptr);
}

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

RunningProgram::RunningProgram(const Foreground& program)
{
    const auto environment = environmentWith(program.variables);
    const auto variables = pointersTo(environment);
    const auto arguments = pointersTo(program.command);
    // Signals are held back until there is a program, which inherits the dispositions that we were given.
    const auto held = setOf(passedOn);
    sigset_t mask;
    ::pthread_sigmask(SIG_BLOCK, &held, &mask);
    int report[2]; // it closes on exec, and otherwise carries the error
    m_pid = ::pipe2(report, O_CLOEXEC) == 0 ? ::fork() : -1;
    const int forkError = errno;
    if (m_pid > 0) {
        std::signal(SIGCHLD, SIG_DFL); // if it were ignored, there would be no status to wait for
        m_witness = startWitness();
        relayTo(m_pid);
    }
    ::pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    if (m_pid < 0)
        throw LaunchError(launch_status::cannotStart,
                          formatted("Cannot start a process: {}.", std::strerror(forkError)));
    if (m_pid == 0) {
        if (program.output >= 0)
            ::dup2(program.output, STDOUT_FILENO);
        ::execvpe(arguments.front(), arguments.data(), variables.data());
        const int error = errno;
        ::_exit(::write(report[1], &error, sizeof error) < 0);
    }
    ::close(report[1]);
    int error = 0;
    const bool failed = ::read(report[0], &error, sizeof error) > 0;
    ::close(report[0]);
    if (failed) {
        wait();
        throw launchError(program.command.front(), error);
    }
    if (program.started)
        program.started(m_pid);
}

RunningProgram::~RunningProgram()
{
    foregroundPid = 0;
}

bool RunningProgram::hasEnded() const
{
    siginfo_t info{};
    return ::waitid(P_PID, static_cast<id_t>(m_pid), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

Ending RunningProgram::wait()
{
    relayTo(m_pid); // others may have had the signals meanwhile
    int status = 0;
    ::waitpid(m_pid, &status, 0);
    foregroundPid = 0;
    const int socket = witnessSocket;
    witnessSocket = -1;
    ::close(socket);
    if (m_witness > 0 && ::kill(m_witness, SIGKILL) == 0)
        ::waitpid(m_witness, nullptr, 0);
    return WIFSIGNALED(status) ? Ending{128 + WTERMSIG(status), WTERMSIG(status)} : Ending{WEXITSTATUS(status)};
}

Ending runInForeground(const Foreground& program)
{
    return RunningProgram(program).wait();
}

int endLike(const Ending& ending)
{
    if (ending.signal == 0)
        return ending.status;
    std::fflush(nullptr);
    ::prctl(PR_SET_DUMPABLE, 0); // a core of ours would take the place of the program's
    std::signal(ending.signal, SIG_DFL);
    const auto one = setOf({&ending.signal, 1});
    ::pthread_sigmask(SIG_UNBLOCK, &one, nullptr);
    std::raise(ending.signal);
    return ending.status;
}

} // namespace clscope
