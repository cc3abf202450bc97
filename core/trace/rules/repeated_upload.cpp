// The same bytes sent again: to a buffer that nothing has changed, or to a new one.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

/// Of one line.
struct Repeats {
    std::set<std::tuple<Index, Index, Bytes>> targets; ///< that hold the data already: release, memory and offset
    std::vector<Index> inNewBuffers;                   ///< calls
};

void addInPlace(const Facts& facts, Habit& habit, Repeats& line, const Needless& one)
{
    habit.pattern = Pattern::RepeatedUpload;
    auto& targets = line.targets;
    targets.erase(targets.begin(), targets.lower_bound({one.call, 0, 0}));
    targets.emplace(facts.trace.memories[one.memory].released, one.memory, facts.moveAt(one.call).target.offset);
    habit.mostAtOnce = std::max<std::uint64_t>(habit.mostAtOnce, targets.size());
    habit.relatedCall = facts.trace.calls[one.origin].site == facts.trace.calls[one.call].site ? none : one.origin;
}

void addInNewBuffer(const Facts& facts, Habit& habit, Repeats& line, const Needless& one)
{
    const auto& memory = facts.trace.memories[one.memory];
    auto& calls = line.inNewBuffers;
    habit.pattern = Pattern::RepeatInNewBuffer;
    facts.reuse(habit, memory);
    calls.push_back(one.call);
    habit.mostAtOnce =
        std::max<std::uint64_t>(habit.mostAtOnce, calls.end() - std::ranges::upper_bound(calls, one.origin));
    habit.leavesOrder |= facts.trace.calls[one.origin].hasCommand() && !facts.workAt(one.origin).blocking &&
                         memory.firstUse != none && !facts.keepsInOrder(one.origin, memory.firstUse);
}

} // namespace

Habits repeatedUpload(Facts& facts)
{
    using enum Needless::Why;
    std::map<std::pair<Index, Needless::Why>, Habit> places;
    std::map<Index, Repeats> lines;
    for (const auto& one : facts.flow.needless) {
        if ((one.why != AlreadyThere && one.why != InAnotherBuffer) || !facts.covers(one.call))
            continue;
        const Index site = facts.trace.calls[one.call].site;
        auto& habit = places[{site, one.why}];
        habit.relatedCount += one.compared;
        habit.besideEdits |= one.besideEdits;
        habit.besideRestores |= one.besideRestores;
        habit.restsOnConst |= facts.trace.memories[one.memory].restsOnConst;
        facts.leaveOut(habit, one.call);
        (one.why == AlreadyThere ? addInPlace : addInNewBuffer)(facts, habit, lines[site], one);
    }
    return provenAmong(places);
}

} // namespace clscope::trace
