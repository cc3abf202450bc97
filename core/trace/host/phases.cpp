#include "trace/host/phases.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "trace/read/large_lists.h"

namespace clscope::trace {
namespace {

constexpr std::size_t fewestIterations = 3;
/// With fewer, an outer loop says less than the one within it.
constexpr std::size_t fewestOuterIterations = 8;
constexpr std::size_t mostLoops = 8;
constexpr Index furthestRecurrence = 200'000;

/// A command that comes from one stack of one process. One that recurs lies in a loop.
struct Recurring {
    std::uint64_t count = 0;
    Span span{never, 0};
    Index first = none; ///< calls
    Index last = none;
    bool launches = false;
    Index place = 0; ///< the program's own part of its stack
};

/// Which occurrences of a command count as one iteration: none, those that follow each other directly, or those with
/// nothing between them but commands from the same place in the program's own code.
enum class Bursts { None, OfTheCommand, OfItsPlace };

class Commands {
public:
    explicit Commands(const Trace& trace) : m_trace(trace)
    {
        std::map<std::tuple<Index, Index, Index>, Index> numbers;
        std::vector<std::pair<std::tuple<Index, Index, Index>, Index>> recent(4096, {{none, none, none}, none});
        m_numbers.resize(trace.commands.size());
        for (const auto& call : trace.calls) {
            if (!call.hasCommand() || call.start < trace.recorded.from)
                continue;
            const auto index = trace.indexOf(call);
            const auto& work = trace.workOf(trace.commandOf(call));
            const std::tuple key{trace.threads[static_cast<std::size_t>(call.thread)].process,
                                 trace.stackOf(index) ? trace.stackOf(index) : Index{call.site},
                                 work.kind == WorkKind::Kernel ? work.kernel : ~Index{call.function}};
            auto& [known, number] =
                recent[(std::get<0>(key) * 61 + std::get<1>(key) * 7 + std::get<2>(key)) % recent.size()];
            if (std::exchange(known, key) != key)
                number = numbers.try_emplace(key, numbers.size()).first->second;
            all.resize(numbers.size());
            auto& one = all[m_numbers[call.link] = number];
            one = {one.count + 1,
                   {std::min<Time>(one.span.from, call.start), std::max(one.span.to, endOf(call))},
                   std::min(one.first, index),
                   index,
                   work.kind == WorkKind::Kernel || work.kind == WorkKind::Replay,
                   one.count ? one.place : trace.stacks.ownPart(trace.stackOf(index))};
            active = {std::min(active.from, one.span.from), std::max(active.to, one.span.to)};
        }
    }

    /// Each runs from the end of the last such command on its thread, or on any if its thread had none, to that of the
    /// next.
    std::vector<Span> iterationsOf(const Recurring& one, Time from, Bursts bursts) const
    {
        struct OfThread {
            Time end;
            std::size_t iteration = 0;
        };
        std::vector<Span> iterations;
        reserveLarge(iterations, one.count);
        std::vector<std::optional<OfThread>> threads(m_trace.threads.size());
        std::vector<bool> wasLast(m_trace.threads.size());
        for (auto i = one.first; i <= one.last; ++i) {
            const auto& call = m_trace.calls[i];
            if (!call.hasCommand())
                continue;
            const auto& other = all[m_numbers[call.link]];
            const bool isIt = &other == &one;
            const bool goesOn = bursts != Bursts::None && wasLast[static_cast<std::size_t>(call.thread)];
            wasLast[static_cast<std::size_t>(call.thread)] =
                isIt || (goesOn && bursts == Bursts::OfItsPlace && other.place == one.place);
            if (!isIt)
                continue;
            auto& state = threads[static_cast<std::size_t>(call.thread)];
            auto& own = state ? *state : state.emplace(OfThread{std::min<Time>(from, call.start)});
            if (!goesOn) {
                own.iteration = iterations.size();
                iterations.push_back({own.end, own.end});
            }
            from = own.end = iterations[own.iteration].to = std::max(own.end, endOf(call));
        }
        return iterations;
    }

    std::vector<Recurring> all;
    Span active{never, 0};

private:
    Time endOf(const Call& call) const { return std::max<Time>(call.end, m_trace.commandOf(call).end); }

    const Trace& m_trace;
    std::vector<Index> m_numbers; ///< by command
};

/// The commands that recur side by side.
struct Region {
    Span span;
    std::vector<const Recurring*> commands;
};

std::vector<Region> regionsOf(const Trace& trace, const Commands& commands)
{
    std::vector<Region> regions;
    Time lastCall = -1;
    for (const auto& one : commands.all) { // by their first calls
        if (one.count < fewestIterations)
            continue;
        if (one.span.from > lastCall)
            regions.push_back({{std::max(one.span.from, regions.empty() ? 0 : regions.back().span.to), 0}});
        regions.back().commands.push_back(&one);
        regions.back().span.to = std::max({regions.back().span.from, regions.back().span.to, one.span.to});
        lastCall = std::max<Time>(lastCall, trace.calls[one.last].start);
    }
    std::erase_if(regions, [&](const Region& one) { return one.span.length() <= commands.active.length() / 30; });
    // A few transfers before the kernels only set them up.
    const auto onlySetsUp = [](const Region& region) {
        return std::ranges::all_of(
            region.commands, [](const Recurring* one) { return !one->launches && one->count < fewestOuterIterations; });
    };
    if (const auto first = std::ranges::find_if_not(regions, onlySetsUp); first != regions.end())
        regions.erase(regions.begin(), first);
    std::ranges::sort(regions, std::greater(), [](const Region& one) { return one.span.length(); });
    regions.resize(std::min(regions.size(), mostLoops));
    std::ranges::sort(regions, {}, [](const Region& one) { return one.span.from; });
    return regions;
}

/// The commands of one loop come equally often. Of nested loops the outer is meant, unless its commands are a lone one
/// that may as well be a step which is taken now and then.
std::vector<const Recurring*> bodyOf(const Region& region)
{
    const Time longest =
        std::ranges::max(mapped(region.commands, [](const Recurring* one) { return one->span.length(); }));
    std::map<std::uint64_t, std::vector<const Recurring*>> levels;
    for (const auto* one : region.commands)
        if (2 * one->span.length() >= longest)
            levels[one->count].push_back(one);
    // One that begins and ends in the midst of the innermost loop's rounds is such a step too.
    const auto interrupts = [inner = levels.rbegin()->second.front()](const Recurring* one) {
        return inner->first < one->first && inner->last > one->last && inner->count > 2 * one->count + 1 &&
               inner->count % one->count != 0;
    };
    std::erase_if(levels, [&](const auto& level) { return std::ranges::all_of(level.second, interrupts); });
    const auto fullest = std::ranges::max_element(levels, {}, [](const auto& level) {
        return std::pair(level.first >= fewestOuterIterations, level.second.size());
    });
    const auto outer = std::find_if(levels.begin(), fullest, [](const auto& level) {
        return level.first >= fewestOuterIterations && level.second.size() > 1;
    });
    return outer->second;
}

/// `first` is the number of the first of them.
void describe(Phase& phase, std::span<const Span> iterations, std::size_t first)
{
    auto lengths = largeList<Time>(iterations.size());
    std::ranges::transform(iterations, lengths.begin(), &Span::length);
    const auto slowest = static_cast<std::size_t>(std::ranges::max_element(lengths) - lengths.begin());
    auto place = lengths.begin();
    const auto quantile = [&](std::size_t percent) { // in rising order
        const auto first =
            std::exchange(place, lengths.begin() + static_cast<std::ptrdiff_t>((lengths.size() * percent - 1) / 100));
        std::nth_element(first, place, lengths.end());
        return *place;
    };
    phase.typical = quantile(50);
    phase.p99 = quantile(99);
    phase.slowest = iterations[slowest];
    phase.slowestNumber = first + slowest;
    phase.steadyIterations = iterations.size();
}

/// How many of the first iterations are far slower than the rest, or come before the end of the loop's long builds.
std::size_t coldAmong(const Trace& trace, const std::vector<Span>& iterations, Time typical)
{
    std::size_t cold = 0;
    while (cold <= iterations.size() / 10 && iterations[cold].length() > 3 * typical)
        ++cold;
    Time built = 0;
    for (const auto& build : trace.builds)
        if (const auto span = trace.calls[build.call].span(); span.length() > typical && span.to < iterations.back().to)
            built = std::max(built, span.to);
    const auto building =
        static_cast<std::size_t>(std::ranges::count_if(iterations, [&](const Span& one) { return one.from < built; }));
    return 2 * building < iterations.size() ? std::max(cold, building) : cold;
}

Phase loopOf(const Trace& trace, const Commands& commands, const Region& region)
{
    const auto body = bodyOf(region);
    const auto& last = *std::ranges::max(body, {}, &Recurring::last);
    // Each of a body's commands may be in a short loop of its own, as over the planes of a picture.
    // A loop that is only one of several in turn stands for no more than itself, however few their rounds are.
    const bool takesTurns = std::ranges::any_of(region.commands, [&](const Recurring* one) {
        return !contains(body, one) && 2 * one->count > last.count && last.count >= fewestOuterIterations;
    });
    const auto iterationsIn = [&](Bursts bursts) { return commands.iterationsOf(last, region.span.from, bursts); };
    // So does one within a single line, or the library that it calls, where other lines enqueue most.
    std::array<std::uint64_t, 2> byWhetherHere{};
    for (const auto* one : region.commands)
        byWhetherHere[one->place == last.place] += one->count;
    const bool isAside = byWhetherHere[true] > last.count && byWhetherHere[false] > byWhetherHere[true];
    auto iterations = isAside ? iterationsIn(Bursts::OfItsPlace) : std::vector<Span>();
    if (iterations.size() < fewestOuterIterations && (body.size() > 1 || takesTurns))
        iterations = iterationsIn(Bursts::OfTheCommand);
    if (iterations.size() < (takesTurns ? fewestIterations : fewestOuterIterations))
        iterations = iterationsIn(Bursts::None);
    const auto loop = loopPartOf(trace, last.first);
    Phase phase{Phase::Kind::Loop, region.span, loop ? loop : trace.stacks.shownPart(trace.stackOf(last.first)),
                region.span, iterations.size()};
    describe(phase, iterations, 1);
    if (const auto cold = coldAmong(trace, iterations, phase.typical)) {
        phase.steady.from = std::min(phase.steady.to, iterations[cold - 1].to);
        describe(phase, std::span(iterations).subspan(cold), cold + 1);
    }
    return phase;
}

std::vector<Phase> rangesOf(const Trace& trace)
{
    std::vector<std::vector<Span>> instances(trace.rangeNames.size());
    std::vector<std::set<Index>> threads(instances.size());
    for (const auto& range : trace.ranges) {
        instances[range.name].push_back(range.span);
        threads[range.name].insert(range.thread);
    }
    std::vector<bool> calls(trace.threads.size());
    for (const auto& call : instances.empty() ? std::span<const Call>() : trace.calls)
        calls[static_cast<std::size_t>(call.thread)] = true;
    std::vector<Phase> phases;
    for (std::size_t name = 0; name < instances.size(); ++name) {
        if (instances[name].empty())
            continue;
        auto& phase = phases.emplace_back(
            Phase{.kind = Phase::Kind::Range, .span = Scope(instances[name]), .iterations = instances[name].size()});
        phase.span.name = trace.rangeNames[name];
        phase.span.isMarked = true;
        phase.steady = phase.span;
        std::ranges::copy_if(threads[name], std::back_inserter(phase.span.threads),
                             [&](Index thread) { return calls[thread]; });
        describe(phase, instances[name], 1);
    }
    std::ranges::stable_sort(phases, std::greater(), [](const Phase& one) { return one.span.length(); });
    return phases;
}

} // namespace

const char* nameOf(Phase::Kind kind)
{
    return std::array{"start-up", "loop", "end", "range"}[static_cast<std::size_t>(kind)];
}

std::vector<Phase> phasesOf(const Trace& trace)
{
    const Commands commands(trace);
    std::vector<Phase> phases;
    for (const auto& region : regionsOf(trace, commands)) {
        phases.push_back(loopOf(trace, commands, region));
        phases.back().span.name = formatted("loop {}", phases.size());
    }
    const auto working = phases.empty() ? commands.active : Span{phases.front().span.from, phases.back().span.to};
    const auto plain = [](Phase::Kind kind, const Span& span) {
        Phase phase{.kind = kind, .span = span, .steady = span};
        phase.span.name = nameOf(kind);
        return phase;
    };
    if (working.length() >= 0 && trace.recorded.from == 0)
        phases.insert(phases.begin(), plain(Phase::Kind::StartUp, {0, working.from}));
    if (working.length() >= 0 && trace.window != Window::Closed && !trace.recording)
        phases.push_back(plain(Phase::Kind::End, {working.to, trace.duration}));
    append(phases, rangesOf(trace));
    return phases;
}

Scope phaseNamed(const Trace& trace, std::string_view name)
{
    const auto phases = phasesOf(trace);
    auto names = mapped(phases, [](const Phase& one) { return one.span.name; });
    const auto loose = [](std::string_view text) {
        return replaced(replaced(lowered(trimmed(text)), " ", ""), "-", "");
    };
    // The program's own names come last, and beat ours.
    for (const bool exactly : {true, false})
        for (auto i = names.size(); i-- > 0;)
            if (exactly ? names[i] == name : loose(names[i]) == loose(name))
                return phases[i].span;
    names.resize(std::min<std::size_t>(names.size(), 30));
    throw InputError(oneLine(
        formatted("This trace has no phase \"{}\". It has {}.", name, names.empty() ? "none" : sentenceList(names))));
}

Index loopPartOf(const Trace& trace, Index call)
{
    const auto& stacks = trace.stacks;
    const auto stack = trace.stackOf(call);
    const auto path = stacks.pathTo(stacks.ownPart(stack));
    for (const Index step : {Index{1}, none}) {
        auto shared = path.size();
        std::set<Index> seen;
        for (Index i = call + step, tried = 0; shared > 0 && i < trace.calls.size() && tried < furthestRecurrence;
             i += step, ++tried) {
            if (trace.calls[i].thread != trace.calls[call].thread)
                continue;
            if (trace.stackOf(i) == stack)
                return stacks.ownPart(path[shared - 1]);
            if (!seen.insert(trace.stackOf(i)).second)
                continue;
            const auto other = stacks.pathTo(trace.stackOf(i));
            const auto [mine, theirs] = std::ranges::mismatch(path, other);
            const bool isSameFunction = mine != path.end() && theirs != other.end() &&
                                        stacks.functionOfTop(*mine) == stacks.functionOfTop(*theirs);
            // One that shares nothing was cut short.
            if (const auto depth = static_cast<std::size_t>(mine - path.begin()) + isSameFunction; depth > 0)
                shared = std::min(shared, depth);
        }
    }
    return 0;
}

} // namespace clscope::trace
