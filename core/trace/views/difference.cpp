#include "trace/views/difference.h"

#include "model/formatted.h"
#include "model/json_mapping.h"
#include "trace/rules/wording.h"

#include <ranges>

namespace clscope::trace {
namespace {

using Side = Difference::Side;
using Sides = std::map<std::string, Side>;

constexpr const char* notProven = "Two single traces show a difference, not a proven regression or gain: runs vary by "
                                  "themselves, and a first run also fills caches. For a verdict, record several runs "
                                  "before the change, and as many after it.";

double changeOf(const Difference& difference)
{
    const auto seconds = [](const std::optional<Side>& side) { return side ? side->seconds.value_or(0) : 0; };
    return seconds(difference.current) - seconds(difference.base);
}

std::vector<Difference> matched(const Sides& base, const Sides& current)
{
    std::map<std::string, Difference> byName;
    for (const auto& [name, side] : base)
        byName[name] = {name, side};
    for (const auto& [name, side] : current)
        byName.try_emplace(name, Difference{name}).first->second.current = side;
    auto all = mapped(byName, [](const auto& entry) { return entry.second; });
    std::ranges::stable_sort(all, std::greater(), [](const Difference& one) { return std::abs(changeOf(one)); });
    return all;
}

template <class Kind>
Sides sidesOf(const std::vector<Kind>& rows)
{
    Sides sides;
    for (const auto& row : rows)
        sides[row.name] = {row.count, row.seconds()};
    return sides;
}

/// By code alone, for lines move when a program is edited.
Sides findingsOf(const Profile& profile)
{
    Sides sides;
    auto findings = profile.findings;
    append(findings, profile.minor);
    append(findings, profile.slight);
    for (const auto& finding : findings) {
        auto& side = sides.try_emplace(finding.code, Side{.minor = finding.minor}).first->second;
        side.count += finding.count;
        if (finding.saving)
            side.seconds = side.seconds.value_or(0) + finding.saving->seconds;
    }
    return sides;
}

Sides timesOf(const Profile& profile)
{
    const auto breakdown = withoutRecorder(profile.summary.breakdown, profile.criticalPath);
    Sides sides;
    for (std::size_t i = 0; i < activityCount; ++i)
        sides[nameOf(static_cast<Activity>(i))] = {0, inSeconds(breakdown[i])};
    return sides;
}

std::string speedText(double speed)
{
    return formatted("{:.{}f}", speed, speed >= 100 ? 0 : speed < 0.01 ? 4 : 2);
}

/// With `asSpeed`, a ratio follows, which as for runs is above 1 for faster.
std::string changeText(const Difference& difference, bool asSpeed = true)
{
    if (!difference.base || !difference.current)
        return difference.base ? "gone" : "new";
    if (!difference.base->seconds || !difference.current->seconds)
        return {};
    const double change = changeOf(difference);
    const auto text = (change < 0 ? "−" : "+") + formatSeconds(std::abs(change));
    return asSpeed && *difference.base->seconds > 0 && *difference.current->seconds > 0
               ? formatted("{} ({}× the speed)", text,
                           speedText(*difference.base->seconds / *difference.current->seconds))
               : text;
}

std::string sideText(const std::optional<Side>& side)
{
    if (!side)
        return "–";
    const auto time = side->seconds ? formatSeconds(*side->seconds) : "unknown";
    return side->count ? formatted("{} ({}{})", time, many(side->count, "time"), side->minor ? ", minor" : "") : time;
}

Difference wholeRun(const Profile& base, const Profile& current)
{
    return {"whole run", Side{0, inSeconds(base.summary.span.length())},
            Side{0, inSeconds(current.summary.span.length())}};
}

} // namespace

Differences differencesOf(const Profile& base, const Profile& current)
{
    const auto& before = base.summary;
    const auto& after = current.summary;
    auto findings = matched(findingsOf(base), findingsOf(current));
    std::erase_if(findings, [](const Difference& one) {
        // A kernel can come to stand out because all else got faster. The kernels' own table tells.
        if (one.name == remedyFor(Pattern::SlowKernel).code && !(one.base && one.current))
            return true;
        return (!one.base || one.base->minor) && (!one.current || one.current->minor);
    });
    return {matched(timesOf(base), timesOf(current)), findings,
            matched(sidesOf(before.kernels), sidesOf(after.kernels)),
            matched(sidesOf(before.transfers), sidesOf(after.transfers))};
}

Document mismatchesOf(const Profile& base, const Profile& current)
{
    const auto programOf = [](const Profile& profile) {
        const auto& command = profile.trace->command;
        return command.empty() ? "" : fileName(command.front());
    };
    const auto argumentsOf = [](const Profile& profile) { return profile.trace->command | std::views::drop(1); };
    Document document;
    if (programOf(base) != programOf(current))
        document.push_back(Paragraph{
            formatted("The programs differ: the base is {}, and the new one {}.", programOf(base), programOf(current)),
            true});
    else if (!std::ranges::equal(argumentsOf(base), argumentsOf(current)))
        document.push_back(Paragraph{formatted("The arguments differ: the base ran {}, and the new one {}.",
                                               commandOf(*base.trace), commandOf(*current.trace)),
                                     true});
    if (const auto [before, after] = std::pair(base.trace->exitStatus, current.trace->exitStatus);
        before && after && before != after)
        document.push_back(
            Paragraph{formatted("The exit status went from {} to {}, so the two may not have done the same work.",
                                *before, *after),
                      true});
    if (!std::ranges::equal(base.trace->devices, current.trace->devices, &TracedDevice::isLike))
        document.push_back(Paragraph{"The two ran on different devices or drivers.", true});
    return document;
}

Document differenceDocument(const Profile& base, const Profile& current)
{
    const auto whole = wholeRun(base, current);
    Document document{Heading{1, "Difference between two traces"}};
    append(document, mismatchesOf(base, current));
    document.push_back(Paragraph{formatted("The run went from {} to {}: {}.", sideText(whole.base),
                                           sideText(whole.current), changeText(whole))});
    // Recording costs most where a program uploads most, which would flatter a fix.
    const Difference own{"", Side{0, base.ownSeconds()}, Side{0, current.ownSeconds()}};
    if (std::abs(changeOf(own) - changeOf(whole)) > 0.05 * *whole.base->seconds)
        document.push_back(Paragraph{formatted("Without the recording's own time, it went from {} to {}: {}.",
                                               sideText(own.base), sideText(own.current), changeText(own))});
    // An edited kernel is built afresh, which can hide all that the edit gains.
    if (const auto [before, after] = std::pair(mainLoopOf(base), mainLoopOf(current));
        before && after && base.phases[*before].iterations == current.phases[*after].iterations) {
        const Difference loop{"", Side{0, inSeconds(base.phases[*before].typical)},
                              Side{0, inSeconds(current.phases[*after].typical)}};
        document.push_back(Paragraph{formatted("A typical iteration of its main loop went from {} to {}: {}.",
                                               sideText(loop.base), sideText(loop.current), changeText(loop))});
    }
    document.push_back(Paragraph{notProven, true});
    append(document, differenceTables(base, current));
    return document;
}

Document differenceTables(const Profile& base, const Profile& current)
{
    Document document{Table{{}, {{"Base", base.file, headlineOf(base)}, {"New", current.file, headlineOf(current)}}}};
    for (const auto* profile : {&base, &current})
        for (const auto& caveat : caveatsOf(*profile))
            document.push_back(Paragraph{(profile == &base ? "Base: " : "New: ") + caveat, true});
    const auto add = [&](const char* title, const char* what, const std::vector<Difference>& list,
                         bool asSpeed = true) {
        if (!list.empty())
            append(document,
                   {Heading{2, title}, Table{{what, "Base", "New", "Change"}, mapped(list, [&](const Difference& one) {
                                                 return Strings{one.name, sideText(one.base), sideText(one.current),
                                                                changeText(one, asSpeed)};
                                             })}});
    };
    auto differences = differencesOf(base, current);
    for (auto& one : differences.findings)
        for (const auto* findings : {&base.findings, &current.findings})
            if (const auto* finding = findBy(*findings, &Finding::code, one.name))
                one.name = formatted("{} [{}]", finding->title, finding->code);
    add("Findings, and what each would save", "Finding", differences.findings, false);
    add("Where the time went, less the recorder's own", "Part", differences.time);
    add("Kernels", "Kernel", differences.kernels);
    add("Transfers", "Route", differences.transfers);
    return document;
}

std::string differenceJson(const Profile& base, const Profile& current)
{
    const auto sideJson = [](const std::optional<Side>& side) {
        return side ? json::Out{{"count", side->count}, {"seconds", json::write(side->seconds)}, {"minor", side->minor}}
                    : json::Out();
    };
    const auto oneJson = [&](const Difference& one) -> json::Out {
        return {{"name", one.name}, {"base", sideJson(one.base)}, {"new", sideJson(one.current)}};
    };
    const auto differences = differencesOf(base, current);
    return json::dump({{"format", "clscope-trace-difference"},
                       {"version", 1},
                       {"note", notProven},
                       {"base_seconds", inSeconds(base.summary.span.length())},
                       {"new_seconds", inSeconds(current.summary.span.length())},
                       {"time", mapped(differences.time, oneJson)},
                       {"findings", mapped(differences.findings, oneJson)},
                       {"kernels", mapped(differences.kernels, oneJson)},
                       {"transfers", mapped(differences.transfers, oneJson)}},
                      2) +
           '\n';
}

} // namespace clscope::trace
