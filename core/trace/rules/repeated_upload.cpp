// The same bytes sent again: to a buffer that nothing has changed, or to a new one.
#include "trace/rules/rule.h"

namespace clscope::trace {

Habits repeatedUpload(Facts& facts)
{
    using enum Needless::Why;
    std::map<std::pair<Index, Needless::Why>, Habit> places;
    std::map<Index, std::vector<Index>> repeats; // in new buffers, by site
    for (const auto& one : facts.flow.needless) {
        if ((one.why != AlreadyThere && one.why != InAnotherBuffer) || !facts.covers(one.call))
            continue;
        auto& habit = places[{Index{facts.trace.calls[one.call].site}, one.why}];
        habit.pattern = one.why == AlreadyThere ? Pattern::RepeatedUpload : Pattern::RepeatInNewBuffer;
        habit.relatedCount += one.compared;
        habit.besideEdits |= one.besideEdits;
        habit.restsOnConst |= facts.trace.memories[one.memory].restsOnConst;
        facts.leaveOut(habit, one.call);
        if (one.why != InAnotherBuffer)
            continue;
        facts.reuse(habit, facts.trace.memories[one.memory]);
        auto& calls = repeats[facts.trace.calls[one.call].site];
        calls.push_back(one.call);
        habit.mostAtOnce =
            std::max<std::uint64_t>(habit.mostAtOnce, calls.end() - std::ranges::upper_bound(calls, one.origin));
    }
    std::erase_if(places, [](const auto& place) { return place.second.relatedCount == 0; }); // samples are no proof
    return habitsAmong(places, 3);
}

} // namespace clscope::trace
