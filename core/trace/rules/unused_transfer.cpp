// Data that crosses the link, and that nothing reads, or that the host has already.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

/// CL_MAP_WRITE keeps the old contents, so the driver fetches them.
void addMapsThatDownload(Facts& facts, Habits& habits)
{
    if (!findBy(facts.trace.works, &Work::mapsToWrite, true))
        return;
    std::map<SiteOnDevice, Habit> places;
    forEachStep(facts.trace, facts.summary.span, [&](const Step& step) {
        if (!step.work.mapsToWrite || facts.trace.deviceOf(step.command).sharesHostMemory)
            return;
        auto& habit = places[facts.placeOf(step.call, step.command)];
        if (habit.all.count == 0)
            habit.edit.define({.likelihood = Likelihood::Doubtful, .commandTakes = Amount()});
        habit.all.add(step.command.call, facts.costOf(step), step.work.bytes);
        habit.edit.apply(0, step.command.call);
    });
    std::ranges::move(habitsAmong(places, 3, Pattern::MapThatDownloads), std::back_inserter(habits));
}

void addRepeatedDownloads(const Facts& facts, Habits& habits)
{
    using enum Needless::Why;
    std::map<Index, Habit> places;
    std::map<Index, Index> lastUploads; // by memory: the last that changed nothing
    for (const auto& one : facts.flow.needless)
        if (one.why == AlreadyThere || one.why == CameFromThere || one.why == OnlyRead) {
            lastUploads[one.memory] = one.call;
        } else if (one.why == AlreadyOnHost && facts.covers(one.call)) {
            auto& habit = places[facts.trace.calls[one.call].site];
            habit.relatedCount += one.compared;
            habit.warn(Caveat::RestsOnConst, facts.trace.memories[one.memory].restsOnConst);
            habit.warn(Caveat::UploadsBetween, lastUploads[one.memory] > one.origin);
            facts.leaveOut(habit, one.call);
        }
    for (auto& [site, habit] : places) // the host may have to restore its copy, which takes about as long
        habit.edit.makeNoSurerThan(Likelihood::Doubtful);
    std::ranges::move(provenAmong(places, Pattern::RepeatedDownload), std::back_inserter(habits));
}

/// Drivers allocate at a buffer's first use, so programs write a few bytes to learn at once whether there is room.
bool forcesAllocation(const Facts& facts, const Needless& one)
{
    if (one.why != Needless::Why::NeverRead || !facts.trace.calls[one.call].hasCommand())
        return false;
    const auto bytes = facts.workAt(one.call).bytes;
    return facts.commandAt(one.call).firstUse && bytes <= scalarTransfer &&
           bytes < facts.trace.memories[one.memory].bytes;
}

/// A line, and one buffer that it fills; or none for all its transfers.
using Target = std::pair<Index, Index>;
struct Share {
    std::uint64_t unused = 0;
    std::uint64_t all = 0;
    Index function = 0;
};

std::map<Target, Share> sharesOf(const Facts& facts, const std::vector<const Needless*>& unused)
{
    const auto& trace = facts.trace;
    std::map<Target, Share> shares;
    for (const auto* one : unused)
        for (const auto memory : std::set{none, one->memory}) {
            auto& share = shares[{Index{trace.calls[one->call].site}, memory}];
            share = {share.unused + 1, 0, trace.calls[one->call].function};
        }
    for (const auto& call : unused.empty() ? std::span<const Call>() : facts.calls())
        if (const auto line = shares.find({Index{call.site}, none});
            line != shares.end() && call.function == line->second.function &&
            (call.hasCommand() || copiedFromHostBy(trace, call))) {
            ++line->second.all;
            if (call.hasCommand())
                for (const auto& range : footprintOf(trace, trace.commandOf(call)).writes)
                    if (const auto buffer = shares.find({Index{call.site}, range.memory}); buffer != shares.end())
                        ++buffer->second.all;
        }
    return shares;
}

} // namespace

Habits unusedTransfer(Facts& facts)
{
    using enum Needless::Why;
    std::vector<const Needless*> unused;
    for (const auto& one : facts.flow.needless)
        if ((one.why == NeverRead || one.why == NeverSeen) && facts.covers(one.call) && !forcesAllocation(facts, one))
            unused.push_back(&one);
    auto shares = sharesOf(facts, unused);
    std::map<Target, Habit> places;
    for (const auto* one : unused) {
        // A line that mostly moves what is needed cannot know beforehand which of its transfers will not be, unless
        // they are all those to one buffer.
        const Index site = facts.trace.calls[one->call].site;
        const auto& [line, buffer] = std::tie(shares[{site, none}], shares[{site, one->memory}]);
        const bool isOfBuffer = 2 * line.unused < line.all;
        if (isOfBuffer && (buffer.unused < 3 || buffer.unused != buffer.all))
            continue;
        auto& habit = places[{site, isOfBuffer ? one->memory : none}];
        habit.pattern = one->why == NeverRead ? Pattern::UnreadUpload : Pattern::UnseenDownload;
        habit.relatedCount = line.all;
        habit.relatedCall = isOfBuffer ? facts.trace.memories[one->memory].created : none;
        facts.leaveOut(habit, one->call);
    }
    std::erase_if(places, [&](const auto& place) {
        return place.second.all.count < 3 && !facts.matters(place.second.all.seconds);
    });
    auto habits = habitsAmong(places, 1);
    addMapsThatDownload(facts, habits);
    addRepeatedDownloads(facts, habits);
    return habits;
}

} // namespace clscope::trace
