#include "ui/shell/workspace.h"

#include "analysis/pairing.h"
#include "model/errors.h"
#include "model/selection.h"
#include "runs/history.h"
#include "runs/remote.h"

namespace clscope {

namespace {

/// A run of a kernel is about the kernel. One that was cut short, or has one size, stands in only for want of another.
RunPtr lastRunOf(const Device& device)
try {
    for (const bool choosy : {true, false}) {
        const auto wanted = [&](const Run& head) {
            return head.plan.kernels.empty() &&
                   (!choosy || (head.status == RunStatus::Complete && head.plan.sizes.size() != 1)) &&
                   std::ranges::any_of(head.devices,
                                       [&](const Device& one) { return isSameDeviceAndDriver(one, device); });
        };
        if (const auto files = findInHistory(wanted, 1); !files.empty())
            return loadResults(files.front());
    }
    return {};
} catch (const InputError&) {
    return {}; // the history's list shows it as damaged
}

/// With `known`, a run for each device that has one.
Runs lastRunsOf(const std::vector<Device>& devices, Runs known)
{
    for (const auto& device : devices)
        if (std::ranges::none_of(known, [&](const RunPtr& run) { return narrowedTo(run, {device}) != nullptr; }))
            if (auto run = lastRunOf(device))
                known.push_back(std::move(run));
    return known;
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
                const auto trouble = m_executor->historyProblem();
                m_unsaved = trouble.empty() ? nullptr : std::make_shared<Run>(m_executor->run());
                if (m_unsaved)
                    Q_EMIT problem(trouble + " Use Save results to keep it.");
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
        if (narrowedTo(run, m_chosen) != run || !run->plan.kernels.empty())
            m_chosen.clear();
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
    const auto isOf = [](const RunPtr& run, const std::vector<Device>& some) {
        return run && run->plan.kernels.empty() && narrowedTo(run, some);
    };
    const auto isOnShow = [&](const Device& device) {
        return std::ranges::any_of(m_runs, [&](const RunPtr& run) { return isOf(run, {device}); });
    };
    if (!std::ranges::all_of(devices, isOnShow)) {
        std::erase_if(m_runs, [&](const RunPtr& run) { return !isOf(run, devices); });
        if (const auto newest = running() ? std::make_shared<const Run>(m_executor->run()) : m_unsaved;
            isOf(newest, devices))
            m_runs = {newest};
    }
    m_recalling = !std::ranges::all_of(devices, isOnShow);
    if (m_recalling)
        recall();
    narrow();
}

void Workspace::recall()
{
    m_helpers.start([this, devices = m_chosen, known = m_runs] {
        QMetaObject::invokeMethod(this, [this, devices, runs = lastRunsOf(devices, known), before = known.size()] {
            if (!m_recalling || m_chosen != devices)
                return; // the user has moved on
            m_recalling = false;
            m_runs.insert(m_runs.end(), runs.begin() + static_cast<std::ptrdiff_t>(before), runs.end());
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
    narrow();
}

void Workspace::refresh()
{
    Q_EMIT progressed(m_executor->progress());
    // The user may have opened something else meanwhile.
    if (auto* shown = findBy(m_runs, [](const RunPtr& run) { return run->id; }, m_executor->run().id)) {
        *shown = std::make_shared<Run>(m_executor->run());
        narrow();
    }
}

} // namespace clscope
