// The same bytes sent again: to a buffer that nothing has changed, or to a new one.
#include "trace/rules/rule.h"

namespace clscope::trace {

Habits repeatedUpload(Facts& facts)
{
    using enum Needless::Why;
    std::map<std::pair<Index, Needless::Why>, Habit> places;
    for (const auto& one : facts.flow.needless) {
        if ((one.why != AlreadyThere && one.why != InAnotherBuffer) || !facts.covers(one.call))
            continue;
        auto& habit = places[{Index{facts.trace.calls[one.call].site}, one.why}];
        habit.pattern = one.why == AlreadyThere ? Pattern::RepeatedUpload : Pattern::RepeatInNewBuffer;
        habit.relatedCount += one.compared;
        habit.restsOnConst |= facts.trace.memories[one.memory].restsOnConst;
        facts.leaveOut(habit, one.call);
        if (one.why == InAnotherBuffer)
            facts.reuse(habit, facts.trace.memories[one.memory]);
    }
    std::erase_if(places, [](const auto& place) { return place.second.relatedCount == 0; }); // samples are no proof
    return habitsAmong(places, 3);
}

} // namespace clscope::trace
