// A download whose bytes go back to the same device unchanged.
#include "trace/rules/rule.h"

namespace clscope::trace {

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
        habit.edit.apply(
            Change{.removes = true, .keepsWait = leavesOrder || facts.flow.isNeededWait[one.origin], .doubtful = true},
            one.origin);
        if (memory.created > one.origin)
            facts.reuse(habit, memory);
    }
    std::erase_if(places, [](const auto& place) { return place.second.relatedCount == 0; }); // samples are no proof
    return habitsAmong(places, 3, Pattern::RoundTrip);
}

} // namespace clscope::trace
