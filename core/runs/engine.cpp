#include "runs/engine.h"

#include "model/formatted.h"
#include "runs/remote.h"
#include "system/process.h"

#include <QProcess>

#include <filesystem>
#include <utility>

namespace clscope {
namespace {

using Cause = EngineDeath::Cause;

constexpr std::size_t keptErrors = 2048;

} // namespace

std::string localEnginePath()
{
    return std::filesystem::read_symlink("/proc/self/exe").replace_filename("clscope-engine");
}

Engine::Engine(const std::string& host, double timeoutSeconds, const Strings& variables)
    : m_host(host), m_process(new QProcess)
{
    m_deadline.setSingleShot(true);
    m_deadline.setTimerType(Qt::PreciseTimer);
    setTimeout(timeoutSeconds);
    // The timer is the connections' context, so that they end with this object.
    QObject::connect(&m_deadline, &QTimer::timeout, &m_deadline, [this] {
        const double timeoutSeconds = m_deadline.interval() / 1000.0;
        const auto alive = m_alive;
        m_process->waitForReadyRead(0); // it may be this process that was held up
        if (!*alive || m_deadline.isActive() || m_unanswered == 0)
            return;
        if (!m_host.empty() && secondsSince(m_lastHeard) > 0.75 * timeoutSeconds)
            return die({Cause::Unreachable, formatted("cannot be reached: the connection to {} was silent for {} s",
                                                      m_host, timeoutSeconds)});
        die({Cause::Hung, formatted("hung: it made no progress for {} s, and was ended", timeoutSeconds)});
    });
    QObject::connect(m_process, &QProcess::readyReadStandardOutput, &m_deadline, [this] { readEvents(); });
    QObject::connect(m_process, &QProcess::readyReadStandardError, &m_deadline, [this] { readErrors(); });
    QObject::connect(m_process, &QProcess::finished, &m_deadline, [this] { exited(); });
    QObject::connect(
        m_process, &QProcess::errorOccurred, &m_deadline,
        [this](QProcess::ProcessError error) {
            if (error == QProcess::FailedToStart)
                die({Cause::Crashed, formatted("could not be run: {}: {}", m_process->program().toStdString(),
                                               m_process->errorString().toStdString())});
        },
        Qt::QueuedConnection);

    const auto command = host.empty() ? Strings{localEnginePath()} : remoteEngineCommand(host);
    const auto words = mapped(command, QString::fromStdString);
    auto environment = QProcessEnvironment::systemEnvironment();
    for (const auto& variable : variables)
        environment.insert(split(variable, '=').front().c_str(), split(variable, '=').back().c_str());
    m_process->setProcessEnvironment(environment);
    m_process->setChildProcessModifier(tieToParent);
    m_process->start(words.front(), {words.begin() + 1, words.end()});
    if (host.empty())
        return;
    const auto beat = [this, line = encode(Request(Heartbeat{static_cast<unsigned>(5 + 2 * timeoutSeconds)}))] {
        m_process->write(line.c_str());
    };
    QObject::connect(&m_heartbeat, &QTimer::timeout, beat);
    m_heartbeat.start(static_cast<int>(std::min(timeoutSeconds, 8.0) * 250));
    beat();
}

Engine::~Engine()
{
    *m_alive = false;
    m_process->disconnect(&m_deadline);
    if (m_process->state() == QProcess::NotRunning) {
        m_process->deleteLater();
        return;
    }
    killGroup(m_process->processId());
    QObject::connect(m_process, &QProcess::finished, m_process, &QObject::deleteLater);
}

void Engine::send(const Request& request)
{
    m_process->write(encode(request).c_str());
    if (!std::holds_alternative<request::Cancel>(request) && m_unanswered++ == 0)
        m_deadline.start();
}

void Engine::readEvents()
{
    for (const auto alive = m_alive; *alive && m_process->canReadLine();) {
        const auto event = decodeEvent(m_process->readLine().toStdString());
        if (!event || (!m_greeted && !std::holds_alternative<event::Hello>(*event)))
            continue; // a login script's chatter
        m_lastHeard = Clock::now();
        if (std::holds_alternative<Heartbeat>(*event))
            continue;
        if (const auto* hello = std::get_if<event::Hello>(&*event)) {
            if (hello->protocol != protocolVersion || hello->version != toolVersion())
                return die({Cause::OtherVersion,
                            formatted("is of version {}, and this is {}", oneLine(hello->version), toolVersion())});
            m_greeted = true;
        }
        m_unanswered -= std::holds_alternative<event::Done>(*event);
        m_unanswered > 0 ? m_deadline.start() : m_deadline.stop();
        if (const auto handler = onEvent; handler)
            handler(*event);
    }
}

void Engine::readErrors()
{
    m_errors += m_process->readAllStandardError().right(keptErrors).toStdString();
    m_errors.erase(0, m_errors.size() - std::min(m_errors.size(), keptErrors));
}

void Engine::exited()
{
    const auto alive = m_alive;
    readEvents();
    if (!*alive)
        return;
    readErrors();
    const auto lastWords = oneLine(split(trimmed(m_errors), '\n').back()).substr(0, 300);
    const int code = m_process->exitCode();
    if (const auto death = m_host.empty() ? std::nullopt : remoteDeath(m_host, code, m_greeted, lastWords))
        return die(*death);
    const auto cause = m_process->exitStatus() == QProcess::CrashExit ? formatted("crashed ({})", signalName(code))
                                                                      : formatted("exited with status {}", code);
    die({Cause::Crashed, lastWords.empty() ? cause : formatted("{}, after writing \"{}\"", cause, lastWords)});
}

void Engine::die(const EngineDeath& death)
{
    m_deadline.stop();
    m_heartbeat.stop();
    onEvent = nullptr;
    if (const auto handler = std::exchange(onDeath, nullptr))
        handler(death);
}

} // namespace clscope
