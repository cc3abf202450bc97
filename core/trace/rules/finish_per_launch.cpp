// A wait that delivers nothing, between two commands that their queue keeps in order anyway.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

bool copiesOnTheDevice(const Work& work)
{
    return work.kind == WorkKind::Fill || (work.kind == WorkKind::Transfer && !work.crossesTheLink());
}

/// None if the wait between the two is no habit of its own, as before a read that would wait anyway.
std::optional<Pattern> patternBetween(const Work& before, const Work& after, const Queue& queue)
{
    const bool sendsAndGoesOn =
        after.function == Function::clEnqueueWriteBuffer && !after.blocking && !queue.outOfOrder;
    if (before.kind == WorkKind::Kernel &&
        (after.kind == WorkKind::Kernel || copiesOnTheDevice(after) || sendsAndGoesOn))
        return queue.outOfOrder ? Pattern::WaitInPlaceOfBarrier : Pattern::WaitAfterLaunch;
    if (copiesOnTheDevice(before) && after.kind == WorkKind::Kernel && !queue.outOfOrder)
        return Pattern::WaitAfterCopy;
    return {};
}

/// From the command's end until the wait returns, but not while the host had yet to come and wait; and then until the
/// next command starts.
Time idleTimeOf(const Facts& facts, const Call& wait, const Command& command, const Command& next)
{
    const Time starting = std::max<Time>(0, next.start - facts.trace.calls[next.call].start);
    return starting + std::max<Time>(0, facts.graph.endOf(wait) - std::max<Time>(command.end, wait.start));
}

void keep(const Trace& trace, Habit& habit, Index wait)
{
    ++habit.waitsThatStay;
    ++habit.stacksThatStay[trace.stackOf(wait)];
}

} // namespace

Habits finishPerLaunch(Facts& facts)
{
    const auto& trace = facts.trace;
    struct SinceCommand {
        const Command* command = nullptr;
        std::vector<Index> waits;
        std::size_t sinceWait = 0; ///< commands
        Index lastKept = none;
    };
    std::map<std::pair<Time, Time>, SinceCommand> lanes; // by thread and queue
    // By function too, for a library's place may wait in two ways.
    std::map<std::pair<SiteOnDevice, Index>, Habit> places;
    const auto habitOf = [&](Index wait, const Command& command) -> Habit& {
        return places[{facts.placeOf(trace.calls[wait], command), Index{trace.calls[wait].function}}];
    };
    std::vector<Index> lastRelease(trace.threads.size());
    std::set<const Habit*> besideARelease; // which may be just the program's end
    for (const auto& call : facts.calls()) {
        const auto index = trace.indexOf(call);
        if (!call.hasCommand()) {
            if (call.memory() != none && trace.memories[call.memory()].released == index)
                lastRelease[static_cast<std::size_t>(call.thread)] = index;
            if (!isWait(trace, call))
                continue;
            const auto awaited = trace.awaitedBy(index);
            const auto made = awaited.empty() ? none : awaited.back().second;
            const auto* awaitedCommand =
                made != none && trace.calls[made].hasCommand() ? &facts.commandAt(made) : nullptr;
            const auto lane = lanes.find(
                {Time{call.thread}, awaitedCommand ? Time{awaitedCommand->queue} : Time{call.finishedQueue()}});
            // Polls that end before the launch does were only a look at its progress.
            if (lane != lanes.end() && !(call.beginsPolling() && awaitedCommand->timed == Timed::ByEvent &&
                                         facts.graph.endOf(call) < awaitedCommand->end))
                lane->second.waits.push_back(index);
            continue;
        }
        const auto& command = trace.commandOf(call);
        if (call.info().action == Action::Marker && trace.awaitedBy(index).empty() && facts.keepsInOrder(index, index))
            continue;
        auto& [before, waits, sinceWait, lastKept] = lanes[{Time{call.thread}, Time{command.queue}}];
        for (const auto wait : waits) {
            auto& habit = habitOf(wait, command);
            if (const bool stays = facts.flow.isNeededWait[wait] || sinceWait >= commandsOfABatch;
                stays || before->timed == Timed::No) {
                if (stays)
                    keep(trace, habit, lastKept = wait);
                continue;
            }
            const auto pattern = patternBetween(trace.workOf(*before), trace.workOf(command),
                                                trace.queues[static_cast<std::size_t>(command.queue)]);
            // A line that waits after launches and copies alike is named for the launches.
            if (pattern && (habit.relatedCount++ == 0 || *pattern != Pattern::WaitAfterCopy))
                habit.pattern = *pattern;
            if (lastKept != none && lastKept > habit.all.call && trace.calls[lastKept].site != trace.calls[wait].site)
                habit.waitBeside = lastKept;
            habit.all.add(wait, inSeconds(idleTimeOf(facts, trace.calls[wait], *before, command)));
            habit.followsOthers |= trace.workOf(*before).kind != WorkKind::Kernel;
            if (lastRelease[static_cast<std::size_t>(call.thread)] > before->call)
                habit.warn(Caveat::FreesMemory, !besideARelease.insert(&habit).second);
            habit.edit.remove(wait);
            if (!facts.pricesAt(index).of(Price::BackToBack))
                habit.unpriced = Finding::Unpriced::NeedsCurves;
        }
        before = &command;
        sinceWait = trace.workOf(command).blocking ? 0 : waits.empty() ? sinceWait + 1 : 1;
        waits.clear();
    }
    for (const auto& [lane, last] : lanes)
        for (const auto wait : last.waits)
            if (facts.flow.isNeededWait[wait])
                keep(trace, habitOf(wait, *last.command), wait);
    std::erase_if(places, [](const auto& place) {
        return place.second.relatedCount < 16 || place.second.waitsThatStay > place.second.all.count;
    });
    return habitsAmong(places, 32);
}

} // namespace clscope::trace
