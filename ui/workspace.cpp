#include "ui/workspace.h"

#include "analysis/pairing.h"
#include "model/errors.h"
#include "model/selection.h"
#include "runs/history.h"
#include "runs/remote.h"

namespace clscope {

namespace {

std::string slotOf(const Device& device)
{
    return device.host + '\n' + identityOf(device);
}

/// A run of the user's own kernel is about the kernel, and says little of the device.
RunPtr lastRunOf(const Device& device)
try {
    const auto files = findInHistory(
        [&](const Run& head) {
            return head.plan.kernels.empty() && std::ranges::any_of(head.devices, [&](const Device& one) {
                       return isSameDeviceAndDriver(one, device);
                   });
        },
        1);
    return files.empty() ? nullptr : loadResults(files.front());
} catch (const InputError&) {
    return {}; // the history's list shows it as damaged
}

} // namespace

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
    m_helpers.start([this, host] {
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
    m_recalling = false;
    for (const auto& run : m_runs)
        if (narrowedTo(run, m_chosen) != run)
            m_chosen.clear();
    if (!m_runs.empty() && m_runs.front()->plan.kernels.empty())
        for (const auto& device : m_runs.front()->devices)
            m_lastShown[slotOf(device)] = m_runs;
    narrow();
}

void Workspace::narrow()
{
    m_narrowed.clear();
    for (const auto& run : m_runs)
        if (auto part = m_chosen.empty() ? run : narrowedTo(run, m_chosen))
            m_narrowed.push_back(part);
    Q_EMIT runsChanged();
}

void Workspace::choose(const std::vector<Device>& devices)
{
    m_chosen = devices;
    m_recalling = false;
    const auto hasThem = [&](const RunPtr& run) { return narrowedTo(run, devices) != nullptr; };
    if (!devices.empty() && std::ranges::none_of(m_runs, hasThem)) {
        m_runs = m_lastShown[slotOf(devices.front())];
        if (const auto live = running() ? std::make_shared<Run>(m_executor->run()) : nullptr; live && hasThem(live))
            m_runs = {live};
        if (m_runs.empty())
            recall(devices.front());
    }
    narrow();
}

void Workspace::recall(const Device& device)
{
    m_recalling = true;
    m_helpers.start([this, device] {
        QMetaObject::invokeMethod(this, [this, device, run = lastRunOf(device)] {
            if (!m_recalling || slotOf(m_chosen.front()) != slotOf(device))
                return; // the user has moved on
            m_recalling = false;
            if (run)
                m_runs = m_lastShown[slotOf(device)] = {run};
            narrow();
        });
    });
}

void Workspace::aim(Plan& plan, const std::vector<Device>& devices) const
{
    plan.devices.clear();
    for (const auto& wanted : devices) {
        const auto before = plan.devices.size();
        for (const auto& [host, inventory] : m_inventories)
            for (const auto& device : inventory.devices())
                if (isSameDeviceAndDriver(device, wanted) && plan.devices.size() == before &&
                    (before == 0 || host == plan.host)) {
                    plan.devices.push_back(device.id);
                    plan.host = host;
                }
        if (plan.devices.size() == before)
            throw InputError(oneLine(wanted.name) + " is not among the devices on the left, or not on the same host as "
                                                    "the rest, so it cannot be measured now.");
    }
    plan.drivers = plan.host.empty() ? m_drivers : Strings();
}

void Workspace::update(const std::string& id, const std::function<RunPtr(const Run&)>& change)
{
    const auto within = [&](Runs& runs) {
        auto* kept = findBy(runs, [](const RunPtr& run) { return run->id; }, id);
        if (kept)
            *kept = change(**kept);
        return kept != nullptr;
    };
    for (auto& [device, runs] : m_lastShown)
        within(runs);
    if (within(m_runs))
        narrow();
}

void Workspace::adoptAnnotation(const Run& edited)
{
    if (running() && m_executor->run().id == edited.id)
        m_executor->setAnnotation({edited.title, edited.comment});
    update(edited.id, [&](const Run& shown) {
        auto copy = std::make_shared<Run>(shown);
        copy->title = edited.title;
        copy->comment = edited.comment;
        return copy;
    });
}

void Workspace::refresh()
{
    Q_EMIT progressed(m_executor->progress());
    update(m_executor->run().id, [now = std::make_shared<const Run>(m_executor->run())](const Run&) { return now; });
}

} // namespace clscope
