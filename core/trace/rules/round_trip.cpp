// A download whose bytes go back to the same device unchanged.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

constexpr double fastestReading = 50e9; ///< bytes a second, of one core
constexpr Index mostCallsBetween = 64;

/// The host's work between them, if the device does none and that is long enough to read the data. Then the download
/// is for the host's sake, as where a library has no kernel for one step. Otherwise 0.
double readingSecondsBetween(const Facts& facts, Index download, Index upload)
{
    const auto& trace = facts.trace;
    const auto thread = trace.calls[download].thread;
    if (trace.calls[upload].thread != thread || upload - download > mostCallsBetween)
        return 0;
    Time work = 0;
    for (Index last = download, index = download + 1; index <= upload; ++index) {
        const auto& call = trace.calls[index];
        if (call.thread != thread)
            continue;
        if (call.hasCommand() && facts.workAt(index).kind == WorkKind::Kernel)
            return 0;
        work += std::max<Time>(0, call.start - trace.calls[last].end - trace.ownTimeAfter(last) -
                                      facts.graph.recordingCost);
        last = index;
    }
    return inSeconds(work) * fastestReading >= static_cast<double>(facts.workAt(download).bytes) ? inSeconds(work) : 0;
}

} // namespace

Habits roundTrip(Facts& facts)
{
    std::map<Index, Habit> places;
    for (const auto& one : facts.flow.needless) {
        if (one.why != Needless::Why::CameFromThere || !facts.covers(one.call))
            continue;
        auto& habit = places[facts.trace.calls[one.call].site];
        habit.relatedCall = one.origin;
        habit.relatedCount += one.compared;
        habit.besideRestores |= one.besideRestores;
        facts.leaveOut(habit, one.call);
        const auto& memory = facts.trace.memories[one.memory];
        const auto arrival = facts.trace.calls[one.call].hasCommand() ? one.call : memory.firstUse;
        const bool leavesOrder = arrival != none && !facts.keepsInOrder(one.origin, arrival);
        habit.leavesOrder |= leavesOrder;
        habit.relatedWaitsThatStay += facts.flow.isNeededWait[one.origin];
        habit.mayBeChance |= facts.flow.downloadBehind(one.call) != one.origin;
        // The host may look at the data in between, and then the download stays.
        const double reading = readingSecondsBetween(facts, one.origin, one.call);
        habit.relatedSeconds += reading;
        habit.edit.apply(Change{.removes = true,
                                .keepsWait = leavesOrder || facts.flow.isNeededWait[one.origin],
                                .doubtful = true,
                                .unlikely = reading > 0},
                         one.origin);
        if (memory.created > one.origin)
            facts.reuse(habit, memory);
    }
    std::erase_if(places, [](const auto& place) { return place.second.relatedCount == 0; }); // samples are no proof
    return habitsAmong(places, 3, Pattern::RoundTrip);
}

} // namespace clscope::trace
