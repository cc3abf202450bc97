#include "ui/workspace.h"

#include "model/errors.h"
#include "model/selection.h"
#include "runs/remote.h"

namespace clscope {

Workspace::Workspace()
{
    m_refresh.setInterval(300); // a window that repaints more often takes from what it measures
    connect(&m_refresh, &QTimer::timeout, this, &Workspace::refresh);
}

void Workspace::discover(const std::string& host)
{
    if (running())
        return addOnce(m_hostsToDiscover, host);
    const Plan where{.drivers = host.empty() ? m_drivers : Strings(), .host = host};
    m_discoveries[host] = std::make_unique<Discovery>(where, Discovery::Depth::Details, [this, host] {
        auto& discovery = *m_discoveries.at(host);
        m_inventories[host] = discovery.inventory();
        Q_EMIT devicesChanged();
        if (discovery.finished()) {
            discovery.takeEngines(); // an idle window should hold no device
            Q_EMIT discovered(host);
        }
    });
    Q_EMIT devicesChanged();
}

void Workspace::addDriver(const std::string& path)
{
    addOnce(m_drivers, path);
    discover();
}

void Workspace::copyEngine(const std::string& host)
{
    m_copier.start([this, host] {
        try {
            copyEngineTo(host, defaultTimeoutSeconds);
            QMetaObject::invokeMethod(this, [this, host] { discover(host); });
        } catch (const SaveError& error) {
            QMetaObject::invokeMethod(this, [this, text = std::string(error.what())] { Q_EMIT problem(text); });
        }
    });
}

bool Workspace::discovering() const
{
    return std::ranges::any_of(m_discoveries, [](const auto& entry) { return !entry.second->finished(); });
}

Run Workspace::plan(const Plan& plan) const
{
    const auto found = m_inventories.find(plan.host);
    if (found == m_inventories.end() || found->second.devices().empty())
        throw InputError("There is no device to run on.");
    return planRun(plan, found->second.catalogue, found->second.devices());
}

void Workspace::start(const Plan& wanted)
{
    if (running())
        return;
    auto planned = plan(wanted);
    m_executor =
        std::make_unique<RunExecutor>(std::move(planned), m_inventories.at(wanted.host).host, Engines(), [this] {
            // Not from inside the RunExecutor's own call.
            QTimer::singleShot(0, this, [this] {
                m_refresh.stop();
                refresh();
                if (const auto text = m_executor->historyProblem(); !text.empty())
                    Q_EMIT problem(text + " Use Save results to keep it.");
                m_executor.reset();
                for (const auto& host : std::exchange(m_hostsToDiscover, {}))
                    discover(host);
                Q_EMIT runningChanged();
            });
        });
    m_refresh.start();
    show({std::make_shared<Run>(m_executor->run())});
    Q_EMIT runningChanged();
}

void Workspace::stop()
{
    if (running())
        m_executor->stop();
}

void Workspace::show(Runs runs)
{
    m_runs = std::move(runs);
    Q_EMIT runsChanged();
}

void Workspace::adoptAnnotation(const Run& edited)
{
    if (running() && m_executor->run().id == edited.id)
        m_executor->setAnnotation({edited.title, edited.comment});
    for (auto& shown : m_runs)
        if (shown->id == edited.id) {
            auto copy = std::make_shared<Run>(*shown);
            copy->title = edited.title;
            copy->comment = edited.comment;
            shown = copy;
        }
    Q_EMIT runsChanged();
}

void Workspace::refresh()
{
    Q_EMIT progressed(m_executor->progress());
    // The user may have opened something else meanwhile.
    if (auto* shown = findBy(m_runs, [](const RunPtr& run) { return run->id; }, m_executor->run().id)) {
        *shown = std::make_shared<Run>(m_executor->run());
        Q_EMIT runsChanged();
    }
}

} // namespace clscope
