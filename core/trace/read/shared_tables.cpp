#include "trace/read/shared_tables.h"

#include "model/formatted.h"
#include "trace/read/distribution.h"
#include "trace/read/estimates.h"
#include "trace/read/turns.h"

namespace clscope::trace {
namespace {

constexpr std::size_t mostSites = std::size_t{1} << 23;

template <class Map, class Key, class Item>
Index intern(Map& indices, const Key& key, std::vector<Item>& list, const Item& item)
{
    const auto [entry, isNew] = indices.try_emplace(key, static_cast<Index>(list.size()));
    if (isNew)
        list.push_back(item);
    return entry->second;
}

/// Only among those that were launched, for a program may make a kernel to ask about it and no more.
void numberTwins(Trace& trace)
{
    std::map<std::string, std::set<Index>> launched;
    const auto add = [&](Index kernel) { launched[trace.kernels[kernel].name].insert(kernel); };
    for (const auto& work : trace.works)
        if (work.kind == WorkKind::Kernel)
            add(work.kernel);
    for (const auto& recording : trace.recordings)
        std::ranges::for_each(recording.kernels, add);
    for (const auto& [name, twins] : launched)
        if (Index number = 0; twins.size() > 1)
            for (const auto kernel : twins)
                trace.kernels[kernel].twin = ++number;
}

void sortCommands(Trace& trace)
{
    const auto earlier = [](const Command& a, const Command& b) {
        return a.start != b.start ? a.start < b.start : a.call < b.call;
    };
    if (std::ranges::is_sorted(trace.commands, earlier))
        return;
    std::ranges::sort(trace.commands, earlier);
    for (Index i = 0; i < trace.commands.size(); ++i)
        trace.calls[trace.commands[i].call].link = i;
}

/// Some drivers give a command buffer the times of a marker at its end, or at its start. It then seems to be far
/// shorter than its like, or than the time for which its queue stood empty before it. Returns how many there were.
std::size_t dropFalseReplayTimes(Trace& trace)
{
    constexpr Time longestLatency = 100'000;
    std::map<Index, Distribution> lengths;
    const auto isTimedReplay = [&](const Command& one) {
        return one.timed == Timed::ByEvent && trace.workOf(one).kind == WorkKind::Replay;
    };
    for (const auto& command : trace.recordings.empty() ? std::span<Command>() : trace.commands)
        if (isTimedReplay(command))
            lengths[command.work].add(command.span().length());
    std::size_t dropped = 0;
    std::vector<Time> queueEnds(trace.queues.size());
    for (auto& command : lengths.empty() ? std::span<Command>() : trace.commands) {
        const auto& call = trace.calls[command.call];
        const Time ready = std::max<Time>(
            call.start, std::exchange(queueEnds[static_cast<std::size_t>(command.queue)], Time{command.end}));
        if (const Time length = command.span().length();
            isTimedReplay(command) && length < longestLatency &&
            std::max(command.start - ready - longestLatency,
                     static_cast<Time>(1e9 * *lengths[command.work].quantile(0.9))) > 20 * length) {
            command.start = command.end = call.end;
            command.timed = Timed::No;
            ++dropped;
        }
    }
    return dropped;
}

bool waitsWhenProfiled(const Trace& trace, const Queue& queue)
{
    return !queue.profiling && trace.timing != Timing::None && trace.devices[queue.device].platform == "rusticl";
}

} // namespace

SharedTables::SharedTables(Trace& filled, Detail wanted) : trace(filled), detail(wanted)
{
    add(Site());
}

std::size_t SharedTables::HashOfWork::operator()(const Work& work) const
{
    return ((work.bytes * 31 + work.global[0]) * 1021 + work.global[1] + work.kernel * Word{65599} + work.local[0]) *
               257 +
           work.global[2] + static_cast<Word>(work.function);
}

Index SharedTables::add(const Site& site)
{
    // A line is one place, in whatever function it was inlined.
    const auto key =
        (site.file.empty() ? site.module + '\0' + site.function : formatted("{}:{}", site.file, site.line)) + '\0' +
        site.via;
    return trace.sites.size() < mostSites ? intern(m_sites, key, trace.sites, site) : 0;
}

Index SharedTables::add(const Work& work)
{
    auto& recent = m_recentWorks[HashOfWork()(work) % m_recentWorks.size()];
    if (recent >= trace.works.size() || trace.works[recent] != work)
        recent = intern(m_works, work, trace.works, work);
    return recent;
}

Index SharedTables::add(const TracedDevice& device, Index part)
{
    const auto isSame = [&](const TracedDevice& one) { return one.isLike(device) && one.identity == device.identity; };
    if (std::ranges::none_of(trace.devices, isSame))
        trace.devices.push_back(device);
    const auto index = static_cast<Index>(std::ranges::find_if(trace.devices, isSame) - trace.devices.begin());
    addOnce(m_devicesByPart[part], index);
    return index;
}

Index SharedTables::addRangeName(const std::string& name)
{
    return intern(m_rangeNames, name, trace.rangeNames, name);
}

Index SharedTables::add(const Binding& binding)
{
    return intern(m_bindings, binding, trace.bindings, binding);
}

Index SharedTables::addKernel(const std::string& name, Word programIdentity)
{
    return intern(m_kernels, std::pair(name, programIdentity), trace.kernels,
                  TracedKernel{.name = name, .program = programIdentity});
}

void SharedTables::finish()
{
    for (const auto& [part, own] : m_devicesByPart)
        for (std::size_t i = 0; i < std::min(own.size(), m_devicesByPart.begin()->second.size()); ++i)
            if (const auto first = m_devicesByPart.begin()->second[i];
                trace.devices[first].isLike(trace.devices[own[i]]))
                trace.devices[own[i]].peer = trace.devices[first].peer =
                    std::min(trace.roleOf(first), trace.roleOf(own[i]));
    numberTwins(trace);
    impossibleTimes += dropFalseReplayTimes(trace);
    if (!std::ranges::is_sorted(trace.awaited, {}, &std::pair<Index, Index>::first))
        std::ranges::sort(trace.awaited);
    findTurns(trace);
    estimateUntimed(trace);
    sortCommands(trace);
    if (!std::ranges::is_sorted(trace.queueTimes, {}, &QueueTimes::call))
        std::ranges::sort(trace.queueTimes, {}, &QueueTimes::call);
    std::ranges::sort(trace.unreleasedEvents);
    if (impossibleTimes > 0)
        trace.remarks.push_back(formatted("The driver gave impossible times for {}, which are left untimed.",
                                          counted(impossibleTimes, "command")));
    if (std::ranges::any_of(trace.queues, std::bind_front(waitsWhenProfiled, std::cref(trace))))
        trace.remarks.emplace_back(
            "Rusticl waits for each command on a queue that is profiled, and tracing turns profiling on for this "
            "program's queues. Gaps "
            "between its commands may be the tracer's doing; a trace of the calls alone has none (option "
            "--calls-only).");
    if (unknownCalls > 0)
        trace.remarks.push_back(formatted("A newer CLScope recorded {} that this one does not know, and leaves out.",
                                          counted(unknownCalls, "call")));
    if (std::ranges::any_of(trace.processes, [](const Process& one) { return one.unseenFrom != none; }))
        trace.remarks.emplace_back("The program may enqueue commands that are not in the trace, so from there on none "
                                   "of its waits or transfers is called needless.");
    if (!untraced.empty())
        trace.remarks.push_back(formatted("The program fetched or is linked to {}, which {} not traced.",
                                          sentenceList(untraced), untraced.size() == 1 ? "is" : "are"));
}

} // namespace clscope::trace
