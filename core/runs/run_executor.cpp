#include "runs/run_executor.h"

#include "analysis/series_updates.h"
#include "runs/earlier_runs.h"

#include <QDateTime>

namespace clscope {
namespace {

Run begun(Run run, const Host& host)
{
    const auto now = QDateTime::currentDateTimeUtc();
    run.id = newHistoryId();
    run.started = now.toString(Qt::ISODate).toStdString();
    run.host = host;
    if (run.plan.hasYardsticks)
        borrowYardsticks(run);
    return run;
}

} // namespace

RunExecutor::RunExecutor(Run planned, const Host& host, Engines engines, std::function<void()> finished, RunPtr base)
    : m_queue(begun(std::move(planned), host), std::move(base)), m_engines(std::move(engines)),
      m_finished(std::move(finished)), m_history(m_queue)
{
    for (const auto& [libraries, engine] : m_engines)
        adopt(libraries, *engine);
    QObject::connect(&m_checkpoints, &QTimer::timeout, [this] { m_history.checkpoint(); });
    m_checkpoints.start(1000);
    QTimer::singleShot(0, &m_checkpoints, [this] { advance(); });
}

void RunExecutor::adopt(const Strings& libraries, Engine& engine)
{
    engine.onEvent = [this](const Event& event) { handle(event); };
    engine.onDeath = [this, libraries](const EngineDeath& death) {
        m_engines.erase(libraries);
        if (!m_step || m_step->libraries != libraries)
            return;
        if (!m_stopping && death.cause == EngineDeath::Cause::Unreachable) {
            m_stopping = RunStatus::Interrupted;
            setNote(m_queue.run().notes, {"connection", "The engine " + death.text + "."});
        }
        if (!m_stopping)
            m_queue.died(death);
        advance();
    };
}

void RunExecutor::advance()
{
    m_step = m_stopping ? std::nullopt : m_queue.next();
    if (!m_step)
        return finish(m_stopping.value_or(RunStatus::Complete));
    if (m_step->simulation) {
        m_simulator = std::make_unique<Simulator>(*m_step->simulation, [this](const explain::Counts& counts) {
            m_queue.fold(counts);
            advance();
        });
        return;
    }
    auto& engine = m_engines[m_step->libraries];
    // A fresh engine first loads its drivers. When that is done, the queue offers the same step again.
    m_isLoading = !engine;
    if (m_isLoading) {
        engine = std::make_unique<Engine>(run().plan.host, run().plan.timeoutSeconds);
        adopt(m_step->libraries, *engine);
    }
    engine->send(m_isLoading ? request::Load{m_step->libraries} : m_step->request);
}

void RunExecutor::handle(const Event& event)
{
    if (!m_step)
        return;
    if (!m_isLoading)
        m_queue.fold(event);
    const auto* done = std::get_if<event::Done>(&event);
    if (!done)
        return;
    if (done->load && secondsSince(m_start) < 2)
        m_queue.run().host.load = done->load;
    if (done->contextLost) {
        m_engines.erase(m_step->libraries);
        m_queue.died({EngineDeath::Cause::LostContext, "lost its context"});
    }
    advance();
}

void RunExecutor::setAnnotation(const Annotation& annotation)
{
    m_queue.run().title = annotation.title;
    m_queue.run().comment = annotation.comment;
}

void RunExecutor::stop(RunStatus outcome)
{
    if (m_stopping || run().status != RunStatus::Running)
        return;
    m_stopping = outcome;
    for (const auto& [libraries, engine] : m_engines)
        engine->send(request::Cancel{});
    QTimer::singleShot(500, &m_checkpoints, [this, outcome] { finish(outcome); });
}

void RunExecutor::finish(RunStatus outcome)
{
    auto& run = m_queue.run();
    if (run.status != RunStatus::Running)
        return;
    m_step.reset();
    m_engines.clear();
    m_simulator.reset();
    m_queue.conclude();
    m_checkpoints.stop();
    run.status = outcome;
    run.elapsedSeconds = secondsSince(m_start);
    noteDisturbances(run);
    m_history.finish([this] { QMetaObject::invokeMethod(&m_checkpoints, m_finished, Qt::QueuedConnection); });
}

} // namespace clscope
