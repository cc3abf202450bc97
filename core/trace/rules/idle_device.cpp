// A host and a device that take turns, where they could work at once.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

constexpr Time shortestIdleness = 200'000;

/// One thread's work since it last waited for a device.
struct HostTurn {
    Index resultsFrom = 0; ///< its last launch
    Index wait = none;
    std::vector<Index> gaps; ///< the calls that end them
    Time length = 0;
};

bool waitsForAThread(const Graph& graph, Index call)
{
    const auto* stall = graph.stallAt(call, false);
    return stall && stall->certainty != Stall::Certainty::Possible;
}

/// None if it waits for none.
Index deviceAwaited(const Trace& trace, const Call& call)
{
    if (!isWait(trace, call))
        return none;
    if (call.hasCommand() || call.finishedQueue() != none)
        return call.hasCommand() ? trace.deviceIndexOf(trace.commandOf(call))
                                 : trace.queues[call.finishedQueue()].device;
    const auto awaited = trace.awaitedBy(trace.indexOf(call));
    const auto made = awaited.empty() ? none : awaited.back().second;
    return made != none && trace.calls[made].hasCommand() ? trace.deviceIndexOf(trace.commandOf(trace.calls[made]))
                                                          : none;
}

/// Those that at times send back a result which the host has changed. What it does to find that out, it always does.
std::set<Index> sitesThatEditResults(const Facts& facts)
{
    std::set<Index> sites;
    for (const auto& [upload, download] : facts.flow.feedback)
        if (!facts.workAt(download).mapsToWrite && !facts.flow.needlessAt(upload))
            sites.insert(facts.trace.calls[upload].site);
    return sites;
}

/// Whether the host has changed what it downloaded after its last launch, and sends it back for the next kernel. That
/// work cannot begin before the wait.
bool worksOnTheResult(const Facts& facts, const std::set<Index>& editingSites, const HostTurn& turn, Index next)
{
    const auto& trace = facts.trace;
    const auto& feedback = facts.flow.feedback;
    for (auto one = std::ranges::lower_bound(feedback, turn.wait, {}, &Feedback::upload); one != feedback.end();
         ++one) {
        for (; next < one->upload; ++next)
            if (trace.calls[next].hasCommand() && facts.workAt(next).kind == WorkKind::Kernel)
                return false;
        if (one->download >= turn.resultsFrom && one->download <= turn.wait &&
            !facts.workAt(one->download).mapsToWrite && editingSites.contains(trace.calls[one->upload].site))
            return true;
    }
    return false;
}

void hide(const Facts& facts, Habit& habit, const HostTurn& turn, Index call)
{
    const auto& device = facts.deviceAt(call);
    const auto slept = inSeconds(facts.trace.sleptBefore(call, turn.length).value_or(0));
    const double computing = 1 - slept / inSeconds(turn.length);
    // A host that computes takes one of the cores of a CPU device.
    const double contended = device.isCpu ? computing / static_cast<double>(device.computeUnits) : 0;
    const auto change = habit.edit.define({.hiddenShare = {1 - contended, device.isCpu ? 1 - computing : 1, 1}});
    for (const auto after : turn.gaps)
        habit.edit.apply(change, after);
    habit.all.add(call, inSeconds(turn.length));
    habit.relatedCall = turn.wait;
    habit.relatedSeconds += slept;
}

} // namespace

Habits idleDevice(Facts& facts)
{
    const auto& trace = facts.trace;
    std::vector<std::map<Index, HostTurn>> turns(trace.threads.size()); // by device
    std::vector<Index> lastCalls(trace.threads.size(), none);
    std::vector<Time> busyUntil(trace.devices.size());
    std::map<SiteOnDevice, Habit> places;
    const auto editingSites = sitesThatEditResults(facts);
    for (const auto& call : facts.calls()) {
        const auto index = trace.indexOf(call);
        if (facts.graph.isNested[index])
            continue;
        auto& own = turns[static_cast<std::size_t>(call.thread)];
        const auto last = std::exchange(lastCalls[static_cast<std::size_t>(call.thread)], index);
        const Time since = last == none ? call.start : facts.graph.endOf(trace.calls[last]) + trace.ownTimeAfter(last);
        if (call.start - since >= shortestIdleness / 8 && !waitsForAThread(facts.graph, index))
            for (auto& [device, turn] : own)
                if (const Time idle = call.start - std::max(since, busyUntil[device]); turn.wait != none && idle > 0) {
                    turn.gaps.push_back(index);
                    turn.length += idle;
                }
        if (call.hasCommand()) {
            const auto& command = trace.commandOf(call);
            const auto device = trace.deviceIndexOf(command);
            if (auto& turn = own[device]; turn.wait != none) {
                if (turn.length >= shortestIdleness && !worksOnTheResult(facts, editingSites, turn, index))
                    hide(facts, places[facts.placeOf(call, command)], turn, index);
                turn = {turn.resultsFrom};
            }
            if (trace.workOf(command).kind == WorkKind::Kernel)
                own[device].resultsFrom = index;
            busyUntil[device] = std::max<Time>(busyUntil[device], command.end);
        }
        if (const auto device = deviceAwaited(trace, call); device != none)
            own[device].wait = index;
    }
    auto habits = habitsAmong(places, 8, Pattern::IdleDevice);
    for (auto& habit : habits)
        allowForSteering(facts, habit);
    return habits;
}

} // namespace clscope::trace
