#include "trace/views/profile.h"

#include "trace/rules/wording.h"

namespace clscope::trace {
namespace {

bool isPricedFix(const Finding& finding)
{
    return finding.saving && !finding.changesCode;
}

bool copiesInSharedMemory(const Profile& profile)
{
    const auto& trace = *profile.trace;
    return std::ranges::all_of(trace.queues,
                               [&](const Queue& queue) { return trace.devices[queue.device].sharesHostMemory; }) &&
           std::ranges::any_of(profile.summary.transfers, [](const TransferRow& row) {
               return row.bytes >= 32 * KiB * row.count &&
                      (row.route == Route::PagedDirect || row.route == Route::PinnedDirect);
           });
}

/// Of a whole run that used no device.
std::string whyNothingRan(const Trace& trace)
{
    const bool foundNone =
        trace.devices.empty() && std::ranges::any_of(trace.calls, [](const Call& call) {
            return call.result != 0 && contains(std::array{Function::clGetPlatformIDs, Function::clGetDeviceIDs,
                                                           Function::clCreateContextFromType},
                                                static_cast<Function>(call.function));
        });
    return foundNone ? "The program asked for a device, got none, and ran nothing on one."
                     : "The program ran nothing on a device.";
}

/// Empty unless they took much of a CPU device from a program that has savings.
std::string otherWorkOf(const Profile& profile)
{
    const auto& trace = *profile.trace;
    if (trace.parts.size() != 1 || trace.parts.front().otherWork < 25 ||
        !findBy(trace.devices, &TracedDevice::isCpu, true) ||
        std::ranges::none_of(profile.findings, [](const Finding& one) { return one.saving.has_value(); }))
        return {};
    return formatted(
        "Other programs took {}% of the processors meanwhile, so the savings may be far too large. Trace it "
        "again when the machine is quiet.",
        trace.parts.front().otherWork);
}

/// What to measure, for the savings that are unknown.
std::string lackingCurves(const Profile& profile)
{
    Strings curves;
    for (const auto& prices : profile.pricing)
        for (const auto& selector : prices.used().empty() ? Strings() : prices.planForLacking().selectors)
            addOnce(curves, selector);
    return curves.empty() ? "this device's curves" : "further curves or sizes (" + join(curves) + ")";
}

/// Empty if there are none.
std::string minorHabits(const Profile& profile)
{
    Strings habits;
    for (const auto& finding : profile.minor)
        habits.push_back(formatted("{} [{}] at {} ({}, {})", finding.title, finding.code, finding.where,
                                   many(finding.count, "time"),
                                   !finding.saving               ? "which take " + formatSeconds(finding.stake)
                                   : finding.saving->seconds > 0 ? formatSeconds(finding.saving->seconds)
                                                                 : "no gain on this device"));
    return habits.empty() ? "" : "Seen, but too small to act on: " + join(habits, "; ") + ".";
}

Strings sourcesOfPrices(const Profile& profile)
{
    std::map<std::string, Strings> dates; // by device
    for (std::size_t i = 0; i < profile.pricing.size(); ++i)
        for (const auto* source : profile.pricing[i].used()) {
            const auto& measured = *findBy(source->run->devices, &Device::id, source->deviceId);
            const auto& traced = profile.trace->devices[i];
            const auto caveat =
                trimmed(measured.name) != traced.name
                    ? formatted(", which is not the traced device, {}, so they are only a guide", traced.name)
                : measured.driver != traced.driver
                    ? formatted(", under driver {} and not {}", measured.driver, traced.driver)
                    : "";
            addOnce(dates[measured.name + caveat], runLabel({.started = source->run->started}));
        }
    return mapped(dates, [](const auto& entry) {
        return formatted("Savings are estimated from the measurements of {}, on {}.", sentenceList(entry.second),
                         entry.first);
    });
}

} // namespace

Profile profileOf(std::string file, TracePtr trace, Pricing pricing, const Scope& span)
{
    Profile profile{std::move(file), std::move(trace), std::move(pricing)};
    profile.summary = summarise(*profile.trace, span);
    profile.ranks = loadsOf(*profile.trace, profile.summary.span);
    auto assessment = assess(*profile.trace, profile.summary, profile.pricing);
    profile.phases = std::move(assessment.phases);
    profile.phasePaths = std::move(assessment.phasePaths);
    profile.course = std::move(assessment.path.course);
    profile.summary.breakdown = assessment.path.breakdown;
    profile.criticalPath = std::move(assessment.path.parts);
    profile.replayedSeconds = assessment.seconds;
    profile.untracedSeconds = assessment.untracedSeconds;
    profile.profilingCost = assessment.profilingCost;
    profile.withAllFixes = assessment.withAllFixes;
    profile.slight = std::move(assessment.slight);
    for (auto& finding : assessment.findings)
        (finding.minor ? profile.minor : profile.findings).push_back(std::move(finding));
    return profile;
}

namespace {

bool isSteady(const Profile& profile, const Span& span)
{
    return std::ranges::any_of(profile.phases, [&](const Phase& one) {
        return one.kind == Phase::Kind::Loop && one.steady.from == span.from;
    });
}

std::string boundBy(Activity activity, const Profile& profile, const Scope& span, const Breakdown& breakdown,
                    const std::vector<PathPart>& path)
{
    const auto share = formatted("{:.0f}% of the time", 100 * inSeconds(breakdown[static_cast<std::size_t>(activity)]) /
                                                            inSeconds(std::max<Time>(1, span.length())));
    const auto* longest = findBy(path, &PathPart::activity, Activity::Kernels);
    switch (activity) {
    case Activity::Kernels:
        return formatted("Kernels bound it, with {}{}.", share, longest ? "; the longest is " + longest->name : "");
    case Activity::Transfers:
        return formatted("Transfers bound it, with {}.{}", share,
                         copiesInSharedMemory(profile) ? " The device shares the host's memory, so data that can be "
                                                         "made or used in a mapped buffer needs no copy."
                                                       : "");
    case Activity::Builds: return formatted("Building bounds it, with {}.", share);
    case Activity::Waiting:
        return formatted(
            "Waiting bounds it, with {}{}.", share,
            profile.summary.untimed > 0 ? ", for commands that were not timed"
            : isSteady(profile, span)
                ? ": the driver starts commands, and tells the host of their ends"
                : ", in which the device ran no kernel or transfer: a driver may compile a kernel at its first launch");
    case Activity::OtherCalls: return formatted("Setting up and other calls bound it, with {}.", share);
    case Activity::Host: break;
    }
    const auto doing =
        profile.trace->samples.empty() ? "where a CPU profiler can see more" : idleActivityOf(*profile.trace, span);
    return formatted("The host bounds it: {} is outside OpenCL{}.", share, doing.empty() ? "" : ", " + doing);
}

} // namespace

Breakdown withoutRecorder(Breakdown breakdown, const std::vector<PathPart>& path)
{
    for (const auto& part : path)
        if (part.activity == Activity::Host && part.name == recorderPart)
            breakdown[static_cast<std::size_t>(Activity::Host)] -= part.time;
    return breakdown;
}

std::string boundOf(const Profile& profile, const Scope& span, const Breakdown& breakdown,
                    const std::vector<PathPart>& path)
{
    const auto largestOf = [](const Breakdown& one) {
        return static_cast<Activity>(std::ranges::max_element(one) - one.begin());
    };
    const auto programs = withoutRecorder(breakdown, path);
    return boundBy(largestOf(programs), profile, span, breakdown, path) +
           (largestOf(programs) == largestOf(breakdown)
                ? ""
                : " The host's share is larger, but only because of the recorder's own work.");
}

std::string commandOf(const Origin& origin)
{
    return join(mapped(origin.command, shellQuoted), " ");
}

std::string headlineOf(const Profile& profile)
{
    const auto& trace = *profile.trace;
    const auto& span = profile.summary.span;
    Strings facts{formatSeconds(inSeconds(span.length())), many(profile.summary.callCount, "call")};
    if (!span.name.empty())
        facts.front() += formatted(" in {}", span.name);
    else if (span.length() > 0 && profile.isWhole() && span.from > 0)
        facts.front() += formatted(" from {} into the run", formatSeconds(inSeconds(span.from)));
    else if (span.length() > 0 && !profile.isWhole())
        facts.front() +=
            formatted(" from {} of {}", formatSeconds(inSeconds(span.from)), formatSeconds(inSeconds(trace.duration)));
    if (!trace.pauses.empty())
        facts.front() += formatted(", or {} without capturing", formatSeconds(profile.untracedSeconds));
    const bool hasFixes = std::ranges::any_of(profile.findings, isPricedFix);
    if (hasFixes)
        facts.front() +=
            formatted(", or about {} with all {}fixes{}", formatSeconds(profile.withAllFixes.seconds),
                      lacksPrices(profile) ? "known " : "",
                      std::ranges::any_of(profile.findings, &Finding::changesCode) ? " to its calls alone" : "");
    // What the recorder took must not pass for a gain of the fixes.
    if (trace.pauses.empty() && hasFixes &&
        profile.replayedSeconds - profile.untracedSeconds >
            (profile.untracedSeconds - profile.withAllFixes.seconds) / 10)
        facts.insert(facts.begin() + 1, formatSeconds(profile.untracedSeconds) + " untraced");
    if (trace.parts.size() > 1)
        facts.push_back(many(trace.parts.size(), trace.parts.front().rank ? "rank" : "file"));
    if (trace.processes.size() > std::max<std::size_t>(1, trace.parts.size()))
        facts.push_back(formatted("{} processes", trace.processes.size()));
    if (profile.summary.peakDeviceMemory > 0)
        facts.push_back(formatBytes(profile.summary.peakDeviceMemory) + " of device memory at most");
    for (Index device = 0; device < trace.devices.size(); ++device)
        if (const auto& name = trace.devices[device].name; trace.devices.size() <= 4)
            facts.push_back(trace.deviceName(device));
        else
            addOnce(facts, formatted("{} × {}", std::ranges::count(trace.devices, name, &TracedDevice::name), name));
    if (trace.exitStatus.value_or(0) != 0 && !trace.signal)
        facts.push_back(formatted("exit status {}", *trace.exitStatus));
    return join(facts, " · ");
}

Strings caveatsOf(const Profile& profile)
{
    const auto& summary = profile.summary;
    auto caveats = profile.trace->remarks;
    if (profile.trace->timing == Timing::None && summary.commandCount > 0)
        caveats.emplace_back(
            "Only calls were recorded, so kernels have no times, and findings that need them are not looked for.");
    else if (summary.untimed > 0 && !profile.trace->recording)
        caveats.push_back(formatted("{} of {} got no device times: the program ended first, or the driver gave none.",
                                    countText(summary.untimed), many(summary.commandCount, "command")));
    if (summary.estimated > 0)
        caveats.push_back(formatted("Times marked ~ are estimates: of {}, {} were left untimed, because an "
                                    "event would slow short ones. They can all be timed (option --time-all).",
                                    many(summary.commandCount, "command"), countText(summary.estimated)));
    if (profile.profilingCost > 0)
        caveats.push_back(formatted("This driver takes {} longer for each command of a queue that is profiled, as "
                                    "tracing needs. Those gaps are not the program's, and savings leave them out; "
                                    "a trace of the calls alone has none (option --calls-only).",
                                    formatSeconds(profile.profilingCost)));
    if (const double cost = profile.replayedSeconds - profile.untracedSeconds;
        cost > std::max(0.01, 0.05 * profile.replayedSeconds))
        caveats.push_back(formatted("Recording{} took about {} of this. Savings are for the program without it.",
                                    profile.trace->pauses.empty() ? "" : " and capturing", formatSeconds(cost)));
    if (const auto& trace = *profile.trace; summary.span.length() == 0 && trace.window != Window::Waiting)
        caveats.push_back(summary.span.to > trace.recorded.from || trace.recorded.from == 0
                              ? formatted("The span lies past the end of the trace, which is {} long.",
                                          formatSeconds(inSeconds(trace.duration)))
                              : formatted("The span lies before the recording, which begins at {}.",
                                          formatSeconds(inSeconds(trace.recorded.from))));
    return caveats;
}

std::string savingText(const Finding& finding)
{
    if (!finding.saving)
        return finding.unpriced == Finding::Unpriced::NeedsCurves ? "Saving unknown" : "No saving can be estimated";
    const auto& [seconds, low, high] = *finding.saving;
    const auto* condition = finding.isWhatIf ? " if it is made twice as fast" : "";
    if (high - low <= seconds / 10)
        return "Saves " + formatSeconds(seconds) + condition;
    return formatted("Saves about {} ({} to {}){}", formatSeconds(seconds), low > 0 ? formatSeconds(low) : "0",
                     formatSeconds(high), condition);
}

bool isAtStartUp(const Profile& profile, const Finding& finding)
{
    return finding.phase == nameOf(Phase::Kind::StartUp) && findBy(profile.phases, &Phase::kind, Phase::Kind::Loop);
}

bool lacksPrices(const Profile& profile)
{
    return std::ranges::any_of(profile.findings, [](const Finding& one) {
        return !one.saving && one.unpriced == Finding::Unpriced::NeedsCurves;
    });
}

Strings verdictOf(const Profile& profile)
{
    if (profile.trace->calls.empty() || profile.summary.span.length() == 0)
        return {};
    const auto& trace = *profile.trace;
    auto lines = sourcesOfPrices(profile);
    const auto steady = steadyStateOf(profile);
    const auto bound = steady.empty()
                           ? boundOf(profile, profile.summary.span, profile.summary.breakdown, profile.criticalPath)
                           : steady;
    if (profile.findings.empty()) {
        const bool sawAll = trace.status == TraceStatus::Complete && trace.timing != Timing::None;
        const bool ranNothing = trace.commands.empty() && profile.isWhole() && trace.window == Window::Open;
        lines = {!sawAll ? "No finding in what was recorded."
                         : (ranNothing ? whyNothingRan(trace) + " " : "Nothing to fix. ") + bound};
    } else if (std::ranges::all_of(profile.findings, &Finding::isWhatIf)) {
        lines = {"Nothing to fix in the host's calls. " + bound};
    } else {
        lines.insert(lines.begin(), bound);
    }
    if (std::ranges::count_if(profile.findings, [](const Finding& one) { return one.saving.has_value(); }) > 1)
        lines.insert(lines.begin(), "Savings overlap, so do not add them up.");
    if (const auto otherWork = otherWorkOf(profile); !otherWork.empty())
        lines.push_back(otherWork);
    append(lines, overviewOf(profile));
    if (const auto habits = minorHabits(profile); !habits.empty())
        lines.push_back(habits);
    if (lacksPrices(profile))
        lines.push_back(formatted("The unknown savings need {}, which take a few seconds: clscope summary {} --measure",
                                  lackingCurves(profile),
                                  trace.parts.size() > 1 ? "FILES" : shellQuoted(profile.file)));
    return lines;
}

} // namespace clscope::trace
