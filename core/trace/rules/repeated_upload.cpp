// The same bytes sent again: to a buffer that nothing has changed, or to a new one.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

using Places = std::map<std::pair<Index, Needless::Why>, Habit>;

void addInPlace(const Facts& facts, Habit& habit, const Needless& one)
{
    habit.pattern = Pattern::RepeatedUpload;
    habit.relatedCall = facts.trace.calls[one.origin].site == facts.trace.calls[one.call].site ? none : one.origin;
}

/// A line in a helper also fills places that never repeat, and one flag would starve those.
void countTargets(const Facts& facts, Places& places)
{
    std::map<Index, std::set<std::tuple<Index, Index, Bytes>>> lines; // by site: release, memory and offset
    forEachStep(facts.trace, facts.summary.span, [&](const Step& step) {
        const auto place = places.find({Index{step.call.site}, Needless::Why::AlreadyThere});
        if (place == places.end() || !step.work.crossesTheLink() || !step.command.moves)
            return;
        const auto& target = facts.moveAt(step.command.call).target;
        if (target.memory == none)
            return;
        auto& targets = lines[step.call.site];
        targets.erase(targets.begin(), targets.lower_bound({step.command.call, 0, 0}));
        targets.emplace(facts.trace.memories[target.memory].released, target.memory, target.offset);
        place->second.mostAtOnce = std::max<std::uint64_t>(place->second.mostAtOnce, targets.size());
    });
}

void addInNewBuffer(Facts& facts, Habit& habit, const Needless& one)
{
    const auto& memory = facts.trace.memories[one.memory];
    habit.pattern = Pattern::RepeatInNewBuffer;
    facts.reuse(habit, memory);
    habit.leavesOrder |= facts.trace.calls[one.origin].hasCommand() && !facts.workAt(one.origin).blocking &&
                         memory.firstUse != none && !facts.keepsInOrder(one.origin, memory.firstUse);
}

} // namespace

Habits repeatedUpload(Facts& facts)
{
    using enum Needless::Why;
    Places places;
    std::map<Index, std::vector<Span>> toKeep; // by site: each content, from one call that sends it to the next
    for (const auto& one : facts.flow.needless) {
        if ((one.why != AlreadyThere && one.why != InAnotherBuffer) || !facts.covers(one.call))
            continue;
        const Index site = facts.trace.calls[one.call].site;
        auto& habit = places[{site, one.why}];
        habit.relatedCount += one.compared;
        habit.warn(Caveat::BesideEdits, one.besideEdits);
        habit.warn(Caveat::BesideRestores, one.besideRestores);
        habit.warn(Caveat::RestsOnConst, facts.trace.memories[one.memory].restsOnConst);
        facts.leaveOut(habit, one.call);
        if (one.why == AlreadyThere) {
            addInPlace(facts, habit, one);
        } else {
            addInNewBuffer(facts, habit, one);
            toKeep[site].push_back({one.origin, one.call});
        }
    }
    for (auto& [site, contents] : toKeep)
        places[{site, InAnotherBuffer}].mostAtOnce = mostOverlapping(std::move(contents));
    if (std::ranges::any_of(places, [](const auto& place) { return place.first.second == AlreadyThere; }))
        countTargets(facts, places);
    return provenAmong(places);
}

} // namespace clscope::trace
