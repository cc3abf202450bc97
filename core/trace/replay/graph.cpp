#include "trace/replay/graph.h"

#include "trace/read/distribution.h"
#include "trace/read/turns.h"

namespace clscope::trace {
namespace {

/// Programs make some calls back to back, and what then lies between two is ours. It is never more than a few readings
/// of the clock take.
Time recordingCostOf(const Trace& trace)
{
    Distribution gaps;
    for (std::size_t i = 1; i < trace.calls.size(); ++i)
        if (const auto& [before, call] = std::tie(trace.calls[i - 1], trace.calls[i]);
            call.thread == before.thread && call.start > before.end + trace.ownTimeAfter(static_cast<Index>(i - 1)))
            gaps.add(call.start - before.end);
    return std::clamp(static_cast<Time>(1e9 * gaps.quantile(0.1).value_or(0)), trace.clockCost, 8 * trace.clockCost);
}

/// Timing is dearer in a call that also allocates, with the driver out of the cache. Its untimed like show by how much.
std::vector<float> timingBesideAllocationOf(const Graph& graph)
{
    const auto& trace = graph.trace;
    std::map<Index, std::array<Distribution, 2>> lengths; // by work; untimed and timed
    std::vector<float> costs(trace.works.size());
    for (const auto& command : trace.commands)
        if (allocatesInItsCall(trace, command))
            lengths[command.work][graph.isProfiled(command)].add(
                trace.admittedSpanOf(trace.calls[command.call]).length());
    for (const auto& [work, both] : lengths)
        if (std::min(both[0].count(), both[1].count()) >= timedBeforeSampling / 2)
            costs[work] = static_cast<float>(1e9 * (*both[1].quantile(0.5) - *both[0].quantile(0.5)));
    return costs;
}

Turns turnsOf(const Graph& graph)
{
    const auto& trace = graph.trace;
    Turns turns{std::vector(trace.threads.size(), none), std::vector(trace.calls.size(), none),
                std::vector(trace.commands.size(), none), handoverChancesOf(trace)};
    for (auto call = static_cast<Index>(trace.calls.size()); call-- > 0;)
        if (const auto thread = static_cast<std::size_t>(trace.calls[call].thread); graph.takesPart[thread])
            turns.nextCalls[call] = std::exchange(turns.firstCalls[thread], call);
    for (Index node = 0; node < graph.commands.size(); ++node)
        turns.nodes[graph.commands[node].command] = node;
    return turns;
}

} // namespace

Graph::Graph(const Trace& of, const std::vector<LaunchCosts>& costs)
    : trace(of), overheads(overheadsOf(of, costs)), cacheUses(cacheUsesOf(of, costs)), takesPart(of.threads.size()),
      isNested(of.calls.size()), isShared(of.devices.size()), recordingCost(recordingCostOf(of))
{
    for (const auto& [made, set] : trace.userEvents)
        eventSetters.push_back(set);
    std::ranges::sort(eventSetters);
    std::vector<bool> hasQueue(trace.devices.size());
    for (const auto& queue : trace.queues) {
        isShared[queue.device] = isShared[queue.device] || hasQueue[queue.device] || queue.outOfOrder;
        hasQueue[queue.device] = true;
    }
    timingBesideAllocation = timingBesideAllocationOf(*this);
    auto spans = placeCommands(trace, overheads);
    addCommands(*this, spans);
    addStalls(*this, spans);
    // A command that waits for a user event may wait for a later call, and then only the traced order is sure to end.
    if (!trace.turnWaits.empty() && eventSetters.empty())
        turns = turnsOf(*this);
}

const Stall* Graph::stallAt(Index call, bool inCall) const
{
    const auto own = std::ranges::equal_range(stalls, call, {}, &Stall::call);
    const auto found = std::ranges::find(own, inCall, &Stall::inCall);
    return found == own.end() ? nullptr : &*found;
}

double Graph::secondsWithoutWaiting(Index call) const
{
    const auto* stall = stallAt(call, true);
    return stall ? 1e-9 * stall->own : inSeconds(trace.admittedSpanOf(trace.calls[call]).length());
}

bool Graph::hasDoubtfulStalls() const
{
    return std::ranges::any_of(stalls, [](const Stall& one) { return one.certainty != Stall::Certainty::Certain; });
}

bool allocatesInItsCall(const Trace& trace, const Command& command)
{
    return command.firstUse && !trace.workOf(command).blocking && !isStaged(trace, command);
}

double groupSizeOf(const Work& work)
{
    double group = 1;
    for (std::size_t i = 0; i < work.dimensions; ++i)
        group *= std::max<std::uint16_t>(1, work.local[i]);
    return group;
}

double occupancyOf(const Work& work, const TracedDevice& device)
{
    return std::min(1.0, work.items() / static_cast<double>(device.computeUnits) /
                             std::max(groupSizeOf(work), device.isCpu ? 1.0 : 32.0));
}

} // namespace clscope::trace
