#include "ui/trace/launcher.h"

#include "model/errors.h"
#include "runs/engine.h"
#include "runs/history.h"
#include "trace/reader.h"
#include "ui/qt_text.h"

#include <QDir>

#include <csignal>

#include <QRegularExpression>
#include <QSocketNotifier>
#include <fcntl.h>
#include <pty.h>
#include <unistd.h>
#include <wordexp.h>

namespace clscope {
namespace {

/// So that a program that prints without end leaves the window time to answer.
constexpr qsizetype mostOutputAtOnce = 1 << 17;

QProcessEnvironment environmentOf(const Launch& launch)
{
    auto environment = environmentForPrograms();
    for (const auto& typed : split(launch.variables, '\n')) {
        auto line = trimmed(typed);
        line.remove_prefix(line.starts_with("export ") ? 7 : 0);
        if (line.empty() || line.starts_with('#'))
            continue;
        const auto equals = line.find('=');
        const auto name = trimmed(line.substr(0, equals));
        if (equals == std::string_view::npos || !isIdentifier(name))
            throw InputError("\"" + oneLine(line) + "\" is not a variable. Write NAME=VALUE, a line each.");
        auto value = trimmed(line.substr(equals + 1));
        if (value.size() >= 2 && value.front() == value.back() && (value.front() == '"' || value.front() == '\''))
            value = value.substr(1, value.size() - 2);
        environment.insert(qt(name), qt(value));
    }
    return environment;
}

QString folderOf(const Launch& launch)
{
    auto folder = qt(trimmed(launch.folder));
    if (folder == "~" || folder.startsWith("~/"))
        folder.replace(0, 1, QDir::homePath());
    if (!folder.isEmpty() && !QFileInfo(folder).isDir())
        throw InputError("There is no folder " + oneLine(launch.folder) + ".");
    return folder;
}

} // namespace

const QProcessEnvironment& environmentForPrograms()
{
    static const auto environment = QProcessEnvironment::systemEnvironment();
    return environment;
}

Strings commandWords(const std::string& typed)
{
    if (trimmed(typed).empty())
        throw InputError("Type the command that runs your program.");
    // Patterns and variables depend on the program's folder and environment, which only its own shell has.
    if (typed.find_first_of("*?$`") != std::string::npos || words(typed).front().find('=') != std::string::npos)
        return {"sh", "-c", typed};
    wordexp_t expanded{};
    const int error = ::wordexp(typed.c_str(), &expanded, WRDE_NOCMD);
    if (error == WRDE_BADCHAR)
        return {"sh", "-c", typed};
    if (error != 0)
        throw InputError("The command has a quotation mark that is not closed.");
    const Strings command(expanded.we_wordv, expanded.we_wordv + expanded.we_wordc);
    ::wordfree(&expanded);
    return command;
}

Launcher::Launcher(const Launch& launch) : m_file(newTracePath())
{
    QStringList arguments{"trace"};
    for (const auto& word : trace::argumentsFor({.command = commandWords(launch.command),
                                                 .file = m_file,
                                                 .timing = launch.timing,
                                                 .quiet = true,
                                                 .capture = launch.capture,
                                                 .captureTo = launch.captureTo}))
        arguments << qt(word);
    m_engine.setProcessEnvironment(environmentOf(launch));
    m_engine.setWorkingDirectory(folderOf(launch));

    m_engine.setStandardInputFile(QProcess::nullDevice());
    // The program prints to a terminal, as it would for its user. Into a pipe it would hold its output back.
    termios raw{};
    ::cfmakeraw(&raw);
    if (::openpty(&m_terminal, &m_programsEnd, nullptr, &raw, nullptr) != 0)
        throw InputError("There is no terminal to spare for the program's output.");
    for (const int descriptor : {m_terminal, m_programsEnd})
        ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    ::fcntl(m_terminal, F_SETFL, O_NONBLOCK);
    m_engine.setChildProcessModifier([output = m_programsEnd] {
        ::setsid(); // a group of its own, which Stop can signal
        ::dup2(output, STDOUT_FILENO);
        ::dup2(output, STDERR_FILENO);
    });
    connect(new QSocketNotifier(m_terminal, QSocketNotifier::Read, this), &QSocketNotifier::activated, this,
            &Launcher::readOutput);
    connect(
        &m_engine, &QProcess::finished, this,
        [this] {
            readOutput();
            Q_EMIT finished();
        },
        Qt::QueuedConnection);
    connect(
        &m_engine, &QProcess::errorOccurred, this,
        [this](QProcess::ProcessError error) {
            if (error != QProcess::FailedToStart)
                return;
            Q_EMIT printed(m_engine.errorString());
            Q_EMIT finished();
        },
        Qt::QueuedConnection);
    m_engine.start(qt(localEnginePath()), arguments);
}

Launcher::~Launcher()
{
    m_engine.disconnect(this);
    stop();
    if (m_engine.state() != QProcess::NotRunning && !m_engine.waitForFinished(1000)) {
        kill();
        m_engine.waitForFinished(1000);
    }
    delete findChild<QSocketNotifier*>();
    ::close(m_terminal);
    ::close(m_programsEnd);
}

void Launcher::readOutput()
{
    static const QRegularExpression colours("\x1b\\[[0-9;?]*[A-Za-z]");
    QByteArray bytes;
    char piece[4096];
    for (ssize_t got = 0; bytes.size() < mostOutputAtOnce && (got = ::read(m_terminal, piece, sizeof piece)) > 0;)
        bytes.append(piece, got);
    if (!bytes.isEmpty())
        Q_EMIT printed(QString(m_decode(bytes)).remove(colours));
}

void Launcher::stop()
{
    if (m_engine.processId() <= 0)
        return;
    ::kill(static_cast<pid_t>(-m_engine.processId()), SIGTERM);
    QTimer::singleShot(2000, this, [this] { kill(); });
}

void Launcher::kill() const
try {
    // The program alone, for the engine has yet to complete the trace.
    if (const auto origin = trace::readOrigin(m_file); origin.recording && origin.pid > 0)
        ::kill(static_cast<pid_t>(origin.pid), SIGKILL);
} catch (const InputError&) {
    // It never started.
}

} // namespace clscope
