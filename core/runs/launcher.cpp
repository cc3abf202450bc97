#include "runs/launcher.h"

#include "model/errors.h"
#include "runs/engine.h"
#include "runs/history.h"
#include "system/shell_words.h"
#include "trace/read/reader.h"

#include <QDir>
#include <QRegularExpression>
#include <QSocketNotifier>
#include <QTimer>

#include <csignal>

namespace clscope {
namespace {

/// So that a program that prints without end leaves the window time to answer.
constexpr std::size_t mostOutputAtOnce = 1 << 17;

QString fromUtf8(std::string_view text)
{
    return QString::fromUtf8(text);
}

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
        environment.insert(fromUtf8(name), fromUtf8(value));
    }
    return environment;
}

QString folderOf(const Launch& launch)
{
    auto folder = fromUtf8(trimmed(launch.folder));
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

Launcher::Launcher(const Launch& launch) : m_file(newTracePath())
{
    QStringList arguments{"trace"};
    for (const auto& word : trace::argumentsFor({.command = shellWords(launch.command),
                                                 .file = m_file,
                                                 .timing = launch.timing,
                                                 .quiet = true,
                                                 .capture = launch.capture,
                                                 .captureTo = launch.captureTo,
                                                 .delay = launch.waits ? trace::never / 2 : 0}))
        arguments << fromUtf8(word);
    m_engine.setProcessEnvironment(environmentOf(launch));
    m_engine.setWorkingDirectory(folderOf(launch));

    m_engine.setStandardInputFile(QProcess::nullDevice());
    m_engine.setChildProcessModifier([this] { m_terminal.attach(); });
    connect(new QSocketNotifier(m_terminal.descriptor(), QSocketNotifier::Read, this), &QSocketNotifier::activated,
            this, &Launcher::readOutput);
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
    m_engine.start(fromUtf8(localEnginePath()), arguments);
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
}

void Launcher::readOutput()
{
    static const QRegularExpression colours("\x1b\\[[0-9;?]*[A-Za-z]");
    if (const auto bytes = m_terminal.read(mostOutputAtOnce); !bytes.empty())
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
    if (const auto origin = trace::readOrigin(m_file);
        origin.pid > 0 && (origin.recording || origin.window == trace::Window::Closed))
        ::kill(static_cast<pid_t>(origin.pid), SIGKILL);
} catch (const InputError&) {
    // It never started.
}

} // namespace clscope
