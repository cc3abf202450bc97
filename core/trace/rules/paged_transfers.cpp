// Transfers from ordinary memory, at sizes where the device's curves show pinned memory to be faster.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

struct PagedPlace {
    Habit habit;
    std::vector<Index> calls;
};

} // namespace

Habits pagedTransfers(Facts& facts)
{
    if (!findBy(facts.trace.works, &Work::route, Route::PagedDirect))
        return {};
    std::map<std::pair<SiteOnDevice, Direction>, PagedPlace> places;
    forEachStep(facts.trace, facts.summary.span, [&](const Step& step) {
        // In the host's memory, a first write mostly waits for fresh pages.
        if (!step.work.crossesTheLink() || step.work.route != Route::PagedDirect || step.work.bytes < smallestToPin ||
            (step.command.firstUse && facts.trace.deviceOf(step.command).sharesHostMemory))
            return;
        auto& place = places[{facts.placeOf(step.call, step.command), step.work.direction}];
        place.habit.all.add(step.command.call, facts.costOf(step), step.work.bytes);
        place.calls.push_back(step.command.call);
    });

    Habits habits;
    for (auto& [key, place] : places) {
        auto& habit = place.habit;
        // Pinning repays only memory that is used again.
        if (habit.all.count < 3 || !facts.matters(4 * habit.all.seconds))
            continue;
        pin(facts, habit, place.calls);
        habit.relatedSeconds = facts.pricesAt(habit.all.call)
                                   .of(transferPrice(key.second, true), habit.all.bytes / habit.all.count)
                                   .value_or(Amount())
                                   .seconds;
        habit.relatedBytes = hostBytesOf(facts, place.calls);
        habit.pattern = Pattern::PagedTransfers;
        if (habit.unpriced ? !facts.deviceAt(habit.all.call).sharesHostMemory : !habit.edit.marks().empty())
            habits.push_back(std::move(habit));
    }
    return habits;
}

} // namespace clscope::trace
