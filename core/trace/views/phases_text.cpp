// A profile's phases, ranks and host functions in words and tables.
#include "trace/views/profile.h"

#include "trace/rules/wording.h"

namespace clscope::trace {
namespace {

std::string timeText(Time time)
{
    return formatSeconds(inSeconds(time));
}

std::string percentText(Time part, Time whole)
{
    return formatted("{:.0f}%", 100 * inSeconds(part) / inSeconds(std::max<Time>(1, whole)));
}

/// "builds 60%, host 30%"
std::string largestShares(const Breakdown& breakdown, Time whole)
{
    std::multimap<Time, std::size_t, std::greater<>> shares;
    for (std::size_t i = 0; i < activityCount; ++i)
        if (breakdown[i] > whole / 7)
            shares.emplace(breakdown[i], i);
    return join(mapped(shares, [&](const auto& share) {
        return nameOf(static_cast<Activity>(share.second)) + (" " + percentText(share.first, whole));
    }));
}

std::string slowestRankOf(const Profile& profile)
{
    const auto& slowest = slowestOf(profile.ranks);
    const auto& part = profile.trace->parts[slowest.part];
    return formatted(
        "The slowest is {}, on {}: its work ends after {}, of which {} are in OpenCL. The medians are {} and {}.",
        part.name(), part.host, timeText(slowest.work), timeText(slowest.inOpenCl),
        timeText(medianOf(profile.ranks, &RankLoad::work)), timeText(medianOf(profile.ranks, &RankLoad::inOpenCl)));
}

void addRanks(Document& document, const Profile& profile, std::size_t most)
{
    auto ranks = profile.ranks;
    std::ranges::stable_sort(ranks, std::greater(), [slowest = slowestOf(ranks).part](const RankLoad& one) {
        return std::pair(one.part == slowest, one.work);
    });
    Table table{{"File", "Host", "Work ends after", "In OpenCL"}};
    for (const auto& [part, work, inOpenCl] : std::span(ranks).first(std::min(most, ranks.size())))
        table.rows.push_back(
            {profile.trace->parts[part].name(), profile.trace->parts[part].host, timeText(work), timeText(inOpenCl)});
    append(document,
           {Heading{2, ranks.size() > most ? formatted("Ranks (the slowest {} of {})", most, ranks.size()) : "Ranks"},
            table});
}

} // namespace

/// Its place among the phases: that of the loop which takes longest apart from builds.
std::optional<std::size_t> mainLoopOf(const Profile& profile)
{
    std::optional<std::size_t> main;
    const auto lengthOf = [&](std::size_t i) {
        return profile.phases[i].steady.length() -
               profile.phasePaths[i].steady.breakdown[static_cast<std::size_t>(Activity::Builds)];
    };
    for (std::size_t i = 0; i < profile.phases.size(); ++i)
        if (profile.phases[i].kind == Phase::Kind::Loop && (!main || lengthOf(i) > lengthOf(*main)))
            main = i;
    return main;
}

std::string steadyStateOf(const Profile& profile)
{
    const auto main = profile.isWhole() ? mainLoopOf(profile) : std::nullopt;
    if (!main)
        return {};
    const auto& loop = profile.phases[*main];
    const auto& path = profile.phasePaths[*main].steady;
    // The median of a loop whose time goes to a few of its iterations would not explain its length.
    const bool isEven =
        2 * inSeconds(loop.typical) * static_cast<double>(loop.steadyIterations) >= inSeconds(loop.steady.length());
    return formatted("{} That share is of the steady state, and not of the whole run: {}, with {} of {}.",
                     boundOf(profile, loop.steady, path.breakdown, path.parts), loop.span.name,
                     many(loop.iterations, "iteration"), isEven ? timeText(loop.typical) : "very different lengths");
}

Strings overviewOf(const Profile& profile)
{
    Strings lines;
    const auto& trace = *profile.trace;
    const auto main = mainLoopOf(profile);
    if (const auto* startUp =
            profile.isWhole() ? findBy(profile.phases, &Phase::kind, Phase::Kind::StartUp) : nullptr) {
        const auto* loop = findBy(profile.phases, &Phase::kind, Phase::Kind::Loop);
        const Time warming = loop ? loop->steady.from - loop->span.from : 0;
        const auto activity = idleActivityOf(trace, startUp->span);
        if (10 * (startUp->span.length() + warming) > trace.duration)
            lines.push_back(formatted(
                "Start-up takes {}, or {} of the run: {}.{}{}{}", timeText(startUp->span.length()),
                percentText(startUp->span.length(), trace.duration),
                largestShares(profile.phasePaths.front().steady.breakdown, startUp->span.length()),
                activity.empty() ? "" : " The host is " + activity + ".",
                warming ? formatted(" Warming the loop up takes {} more{}.", timeText(warming),
                                    10 * warming > trace.duration
                                        ? "; a driver may compile kernels at their first launch, so trace it again"
                                        : "")
                        : "",
                main ? formatted(" To leave start-up out, choose the phase {0} (option --phase '{0}').",
                                 profile.phases[*main].span.name)
                     : formatted(" To leave start-up out, select the time after it (option --from {}ms).",
                                 startUp->span.to / 1'000'000)));
    }
    if (const auto* end = main && profile.isWhole() ? findBy(profile.phases, &Phase::kind, Phase::Kind::End) : nullptr;
        end && 4 * end->span.length() > trace.duration) {
        const auto& path = profile.phasePaths.back().steady;
        lines.push_back(formatted("The end, after the last loop, takes {}. {}", timeText(end->span.length()),
                                  boundOf(profile, end->span, path.breakdown, path.parts)));
    }
    if (!profile.ranks.empty())
        lines.push_back(slowestRankOf(profile));
    return lines;
}

std::string slowestIterationOf(const Profile& profile, std::size_t phase)
{
    const auto& loop = profile.phases[phase];
    if (loop.kind != Phase::Kind::Loop)
        return {};
    const auto& [steady, slowest] = profile.phasePaths[phase];
    std::map<std::tuple<Activity, Index, std::string>, Time> others;
    for (const auto& part : steady.parts)
        others[{part.activity, part.site, part.name}] = part.time;
    const auto usual = [&](const PathPart& part) {
        return std::max<Time>(0, others[{part.activity, part.site, part.name}] - part.time) /
               static_cast<Time>(std::max<std::uint64_t>(2, loop.steadyIterations) - 1);
    };
    const auto odd =
        std::ranges::max_element(slowest.parts, {}, [&](const PathPart& part) { return part.time - usual(part); });
    if (odd == slowest.parts.end() || 4 * loop.slowest.length() < 5 * loop.typical)
        return {};
    const auto place = profile.trace->sites[odd->site].label();
    const auto activity = idleActivityOf(*profile.trace, loop.slowest);
    return formatted("{} took {}, where the other iterations average {}{}",
                     odd->activity == Activity::Host
                         ? (odd->name == recorderPart ? "the recorder's work after " : "the host's work before ") +
                               place
                         : (odd->activity == Activity::Waiting ? "waiting for " : "") + odd->name + " at " + place,
                     timeText(odd->time), usual(*odd) ? timeText(usual(*odd)) : "nothing",
                     odd->activity == Activity::Host && !activity.empty() ? "; the host was " + activity : "");
}

Document phasesDocument(const Profile& profile, std::size_t most)
{
    Document document;
    Table table{{"Phase", "From", "Time", "Iterations", "Typical", "99%", "Mostly", "Place"}};
    Document slowest;
    const auto main = mainLoopOf(profile);
    for (std::size_t i = 0; i < profile.phases.size(); ++i) {
        const auto& phase = profile.phases[i];
        const bool isRange = phase.kind == Phase::Kind::Range;
        if (profile.isWhole() ? isRange && i - profile.phasePaths.size() >= most
                              : phase.span.name != profile.summary.span.name)
            continue;
        const auto repeated = [&](const std::string& text) { return phase.iterations ? text : ""; };
        table.rows.push_back(
            {phase.span.name, timeText(phase.span.from), timeText(phase.span.length()),
             repeated(countText(phase.iterations)), repeated(timeText(phase.typical)), repeated(timeText(phase.p99)),
             isRange ? "" : largestShares(profile.phasePaths[i].steady.breakdown, phase.steady.length()),
             isRange       ? "marked"
             : phase.stack ? profile.trace->stacks.top(phase.stack).label()
                           : ""});
        if (const auto text = slowestIterationOf(profile, i);
            !text.empty() && (i == main || !profile.isWhole() || most == SIZE_MAX))
            slowest.push_back(Paragraph{formatted(
                "The slowest iteration of {} is number {}, at {}, with {}: {}.", phase.span.name,
                countText(phase.slowestNumber), timeText(phase.slowest.from), timeText(phase.slowest.length()), text)});
    }
    if (!table.rows.empty())
        document = {Heading{2, "Phases"}, table};
    append(document, slowest);
    if (!profile.ranks.empty())
        addRanks(document, profile, most);
    return document;
}

Document hostDocument(const Profile& profile, std::size_t most)
{
    const auto& trace = *profile.trace;
    const auto& span = profile.summary.span;
    const auto times = timesByState(trace, {span});
    Strings states;
    for (std::size_t i = 0; i < times.size(); ++i)
        if (times[i] > 0)
            states.push_back(timeText(times[i]) + " " + nameOf(static_cast<HostState>(i)));
    if (states.empty())
        return {};
    Document document{Heading{2, "Host functions"},
                      Paragraph{"The threads were sampled for " + sentenceList(states) + "."}};
    Table table{{"Computing in", "Place", "Own time", "Share", "With its calls"}};
    for (const auto& [stack, own, total] : functionsOf(trace.stacks, timesByStack(trace, {span})))
        if (table.rows.size() < most && own > times[0] / 200)
            table.rows.push_back({trace.stacks.top(stack).name(), placeOfFunction(trace.stacks.top(stack)),
                                  timeText(own), percentText(own, times[0]), timeText(total)});
    if (!table.rows.empty())
        document.push_back(table);
    return document;
}

} // namespace clscope::trace
