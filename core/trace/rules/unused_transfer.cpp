// Data that crosses the link, and that nothing reads.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

/// CL_MAP_WRITE keeps the old contents, so the driver fetches them.
void addMapsThatDownload(Facts& facts, Habits& habits)
{
    std::map<SiteOnDevice, Habit> places;
    forEachStep(facts.trace, facts.summary.span, [&](const Step& step) {
        if (!step.work.mapsToWrite || facts.trace.deviceOf(step.command).sharesHostMemory)
            return;
        auto& habit = places[facts.placeOf(step.call, step.command)];
        if (habit.all.count == 0)
            habit.edit.define({.doubtful = true, .commandTakes = Amount()});
        habit.all.add(step.command.call, facts.costOf(step), step.work.bytes);
        habit.edit.apply(0, step.command.call);
    });
    std::ranges::move(habitsAmong(places, 3, Pattern::MapThatDownloads), std::back_inserter(habits));
}

} // namespace

Habits unusedTransfer(Facts& facts)
{
    using enum Needless::Why;
    std::map<Index, Habit> places;
    for (const auto& one : facts.flow.needless)
        if ((one.why == NeverRead || one.why == NeverSeen) && facts.covers(one.call)) {
            auto& habit = places[facts.trace.calls[one.call].site];
            habit.pattern = one.why == NeverRead ? Pattern::UnreadUpload : Pattern::UnseenDownload;
            facts.leaveOut(habit, one.call);
        }
    if (!places.empty())
        for (const auto& call : facts.calls())
            if (const auto place = places.find(call.site);
                place != places.end() && call.function == facts.trace.calls[place->second.all.call].function)
                ++place->second.relatedCount;
    // A line that mostly moves what is needed cannot know beforehand which of its transfers will not be.
    std::erase_if(places, [&](const auto& place) {
        const auto& habit = place.second;
        return 2 * habit.all.count < habit.relatedCount || (habit.all.count < 3 && !facts.matters(habit.all.seconds));
    });
    auto habits = habitsAmong(places, 1);
    addMapsThatDownload(facts, habits);
    return habits;
}

} // namespace clscope::trace
