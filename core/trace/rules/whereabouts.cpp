#include "trace/rules/whereabouts.h"

#include "trace/rules/wording.h"

namespace clscope::trace {
namespace {

using Callers = std::map<std::string, std::uint64_t>;

Callers callersAmong(const Stacks& stacks, const std::map<Index, std::uint64_t>& callsByStack)
{
    Callers callers;
    for (const auto& [stack, calls] : callsByStack)
        for (const auto& named : stacks.siteOf(stack).callers)
            callers[named.first] += calls;
    return callers;
}

/// Those of the calls like its typical one that its edit changes.
Callers callersOfInstances(const Trace& trace, const Habit& habit)
{
    const auto& typical = trace.calls[habit.all.call];
    std::map<Index, std::uint64_t> byStack;
    for (const auto& [index, change] : habit.edit.marks())
        if (const auto& call = trace.calls[index]; call.site == typical.site && call.function == typical.function)
            ++byStack[trace.stackOf(index)];
    return callersAmong(trace.stacks, byStack);
}

std::uint64_t callsOf(const Callers& callers)
{
    std::uint64_t all = 0;
    for (const auto& [caller, calls] : callers)
        all += calls;
    return all;
}

std::string busiestOf(const Callers& callers)
{
    std::multimap<std::uint64_t, std::string, std::greater<>> busiest;
    for (const auto& [caller, calls] : callers)
        busiest.emplace(calls, caller);
    auto named = mapped(
        busiest, [](const auto& entry) { return formatted("{} ({})", entry.second, many(entry.first, "call")); });
    if (named.size() > mostNamed) {
        named.resize(mostNamed - 1);
        named.push_back(formatted("{} other lines", busiest.size() - named.size()));
    }
    return sentenceList(named);
}

/// For a line in a helper that several others call.
std::string callersOf(const Facts& facts, const Habit& habit)
{
    const auto& call = facts.trace.calls[habit.all.call];
    const auto& site = facts.trace.sites[call.site];
    if (site.callers.size() < 2)
        return {};
    if (const auto own = callersOfInstances(facts.trace, habit); callsOf(own) == habit.all.count)
        return formatted(" These reach {} from {}.", site.label(), busiestOf(own));
    return formatted(" {} is reached from {}.{}", site.label(), busiestOf(site.callers),
                     callsOf(site.callers) == facts.callsLike(call)
                         ? ""
                         : " Those count all of its OpenCL calls in the whole trace.");
}

/// For a line in a helper: where the loop is that should change.
std::string loopOf(const Trace& trace, const Instances& all)
{
    const auto& stacks = trace.stacks;
    const auto own = stacks.ownPart(trace.stackOf(all.call));
    const auto caller = stacks.ownPart(stacks.below(own));
    if (all.count < 2 || !caller || stacks.top(caller).file.empty())
        return {};
    if (const auto loop = loopPartOf(trace, all.call); loop && loop != own)
        return formatted(" The loop is in {}{}, and gets there from {}.", stacks.top(loop).name(),
                         stacks.ownPart(stacks.below(loop)) ? " or in a caller of it" : "", stacks.top(loop).label());
    return trace.sites[trace.calls[all.call].site].callers.size() > 1
               ? ""
               : formatted(" That is in {}, which is called from {}.", stacks.top(own).name(),
                           stacks.top(caller).label());
}

const char* whyCountsDiffer(const Habit& habit, std::uint64_t there)
{
    const bool repeatsData = habit.pattern >= Pattern::RepeatedUpload && habit.pattern <= Pattern::CopyThroughHost;
    if (there < habit.all.count)
        return "the rest are other calls of the same kind";
    if (habit.pattern == Pattern::FailedCall)
        return "the rest do not fail so";
    if (isOfOneShortKernel(habit.pattern) || isOfPieces(habit.pattern))
        return "the rest are in no series of this kind, or could not be shown safe to merge";
    if (isOfChurnedBuffers(habit.pattern))
        return "the rest are of rarer sizes or other kinds, unused or never released";
    if (there > habit.all.count + 1 || habit.edit.marks().empty() || habit.pattern == Pattern::SlowKernel)
        return repeatsData ? "the others are needed, could not be compared, or belong to another finding"
                           : "this finding is not about the others";
    if (contains(std::array{Pattern::KernelChurn, Pattern::RepeatedBuild, Pattern::SingleItems}, habit.pattern))
        return "this finding is not about the other"; // another line may have made what it needs, or it joins the rest
    if (repeatsData && habit.pattern >= Pattern::MapThatUploads) // each such trip stands alone
        return "the other is needed, or could not be compared";
    const bool restsOnSamples = repeatsData && habit.relatedCount < habit.all.count;
    return restsOnSamples ? "at least the other one must stay" : "the other one must stay";
}

/// That of the typical call, if its line's like calls are for other devices too; or none.
Index deviceAmongSeveral(const Facts& facts, const Habit& habit)
{
    const auto& trace = facts.trace;
    const auto& typical = trace.calls[habit.all.call];
    const auto deviceOf = [&](const Call& call) {
        const auto queue = call.hasCommand() ? static_cast<Index>(trace.commandOf(call).queue) : call.finishedQueue();
        return queue == none ? none : trace.roleOf(trace.queues[queue].device);
    };
    const auto isForAnother = [&](const Call& call) {
        return call.site == typical.site && call.function == typical.function && deviceOf(call) != deviceOf(typical);
    };
    const auto isOfTheHabit = [&](const auto& mark) { return isForAnother(trace.calls[mark.first]); };
    return trace.devices.size() > 1 && std::ranges::any_of(facts.calls(), isForAnother) &&
                   std::ranges::none_of(habit.edit.marks(), isOfTheHabit)
               ? deviceOf(typical)
               : none;
}

/// Where the finding counts other calls than the table of calls has for its line.
std::string countBesideTable(const Facts& facts, const Habit& habit)
{
    using enum Pattern;
    if (habit.waitsThatStay > 0 || habit.spansLines ||
        contains(std::array{SlowBuilds, UnusedBuild, UnreadUpload, UnseenDownload, ShortNeighbours, IdleDevice,
                            NoOverlap, NoOverlapInOrder, PilingBuffers},
                 habit.pattern))
        return {}; // their own words tell
    const auto& call = facts.trace.calls[habit.all.call];
    const auto there = facts.callsLike(call);
    const auto& site = facts.trace.sites[call.site];
    const auto line = habit.relatedCall == none ? "line" : "line at " + site.label(); // the text has named another too
    const auto subject = !site.via.empty()           ? "Through that place, the " + line
                         : habit.relatedCall == none ? "That line"
                                                     : "The " + line;
    if (there == habit.all.count)
        return {};
    const auto device = deviceAmongSeveral(facts, habit);
    return formatted(" {} makes {} to {} in all; {}.", subject, many(there, "call"), call.info().name,
                     device == none ? whyCountsDiffer(habit, there)
                                    : "these are for " + facts.trace.deviceName(device));
}

} // namespace

std::string placeText(const Trace& trace, Index call)
{
    const auto& site = trace.sites[trace.calls[call].site];
    return site.file.empty() && site.via.empty() ? formatted("{} ({})", site.label(), trace.calls[call].info().name)
                                                 : site.labelWithVia();
}

std::string surroundingsOf(const Facts& facts, const Habit& habit, bool withItsLoop)
{
    const auto& trace = facts.trace;
    return countBesideTable(facts, habit) + callersOf(facts, habit) + (withItsLoop ? loopOf(trace, habit.all) : "");
}

std::string callersThatStay(const Trace& trace, const Habit& habit)
{
    const auto callers = callersAmong(trace.stacks, habit.stacksThatStay);
    const auto all = trace.sites[trace.calls[habit.all.call].site].callers.size();
    return callers.empty() || callers.size() >= all || callers.size() > mostNamed
               ? ""
               : " Those all come from " + sentenceList(mapped(callers, [](const auto& one) { return one.first; })) +
                     ".";
}

std::string ranksOf(const Trace& trace, const Habit& habit)
{
    std::set<Index> parts{trace.partOf(trace.calls[habit.all.call])};
    for (const auto& [call, change] :
         trace.parts.size() > 1 ? std::span(habit.edit.marks()) : std::span<std::pair<Index, Index>>())
        parts.insert(trace.partOf(trace.calls[call]));
    if (trace.parts.size() < 2 || habit.edit.marks().empty())
        return {};
    return formatted(" This is in {}.",
                     parts.size() == trace.parts.size() ? "every rank"
                     : parts.size() > mostNamed
                         ? formatted("{} of the {} ranks", parts.size(), trace.parts.size())
                         : sentenceList(mapped(parts, [&](Index part) { return trace.parts[part].name(); })));
}

std::string phaseOf(const Facts& facts, const Habit& habit)
{
    // One instance can be a long series, which merely begins at start-up.
    const auto& marks = habit.edit.marks();
    std::vector<Index> calls{habit.all.call};
    for (std::size_t i = 0; i < marks.size(); i += marks.size() / 1000 + 1)
        calls.push_back(marks[i].first);
    std::ranges::sort(calls);
    auto call = calls[calls.size() / 2];
    Time middle = facts.trace.calls[call].start;
    // Phases go by the device's progress, and the host may be far ahead of that.
    while (call > 0 && !facts.trace.calls[call].hasCommand())
        --call;
    if (facts.trace.calls[call].hasCommand())
        middle = std::max<Time>(middle, facts.commandAt(call).start);
    std::string name;
    for (const auto& phase : facts.phases)
        if (phase.kind != Phase::Kind::Range && phase.span.holds(middle))
            name = middle < phase.steady.from ? nameOf(Phase::Kind::StartUp) : phase.span.name;
    return name;
}

} // namespace clscope::trace
