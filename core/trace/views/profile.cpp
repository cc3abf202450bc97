#include "trace/views/profile.h"

#include "trace/rules/wording.h"

namespace clscope::trace {
namespace {

double shareOf(const Summary& summary, Activity activity)
{
    return static_cast<double>(summary.breakdown[static_cast<std::size_t>(activity)]) /
           static_cast<double>(std::max<Time>(1, summary.span.length()));
}

bool isPricedFix(const Finding& finding)
{
    return finding.saving && !finding.isWhatIf;
}

bool copiesInSharedMemory(const Profile& profile)
{
    const auto& trace = *profile.trace;
    return std::ranges::all_of(trace.queues,
                               [&](const Queue& queue) { return trace.devices[queue.device].sharesHostMemory; }) &&
           std::ranges::any_of(trace.works, [](const Work& work) {
               return work.crossesTheLink() && work.bytes >= 32 * KiB &&
                      (work.route == Route::PagedDirect || work.route == Route::PinnedDirect);
           });
}

/// Empty unless the time before the first command is a large part of the whole.
std::string startUpOf(const Profile& profile)
{
    const auto& trace = *profile.trace;
    const auto& span = profile.summary.span;
    const Time first = trace.commands.empty() ? 0 : trace.calls[trace.commands.front().call].start;
    if (3 * (first - span.from) < span.length() || first >= span.to)
        return {};
    return formatted(" The first command comes after {}; `--from {}ms` leaves the start-up out.",
                     formatSeconds(inSeconds(first)), first / 1'000'000);
}

std::string boundOf(const Profile& profile)
{
    const auto& summary = profile.summary;
    const auto largest = static_cast<Activity>(std::ranges::max_element(summary.breakdown) - summary.breakdown.begin());
    const auto share = formatted("{:.0f}% of the time", 100 * shareOf(summary, largest));
    const auto* longest = findBy(profile.criticalPath, &PathPart::activity, Activity::Kernels);
    switch (largest) {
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
            summary.untimed > 0
                ? ", for commands that were not timed"
                : ", in which the device ran no kernel or transfer: a driver may compile a kernel at its first launch");
    case Activity::OtherCalls: return formatted("Setting up and other calls bound it, with {}.", share);
    case Activity::Host: break;
    }
    return formatted("The host bounds it: {} is outside OpenCL, where a CPU profiler can see more.", share);
}

/// Empty if there are none.
std::string minorHabits(const Profile& profile)
{
    Strings habits;
    for (const auto& finding : profile.minor)
        habits.push_back(formatted("{} at {} ({}, {})", finding.code, whereOf(profile, finding),
                                   many(finding.count, "time"),
                                   !finding.saving               ? "unpriced"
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
        return formatted("Prices are from curves of {}, measured on {}.", sentenceList(entry.second), entry.first);
    });
}

} // namespace

Profile profileOf(std::string file, TracePtr trace, Pricing pricing, const Span& span)
{
    Profile profile{std::move(file), std::move(trace), std::move(pricing)};
    profile.summary = summarise(*profile.trace, span);
    auto assessment = assess(*profile.trace, profile.summary, profile.pricing);
    profile.summary.breakdown = assessment.path.breakdown;
    profile.criticalPath = std::move(assessment.path.parts);
    profile.replayedSeconds = assessment.seconds;
    profile.untracedSeconds = assessment.untracedSeconds;
    profile.withAllFixes = assessment.withAllFixes;
    for (auto& finding : assessment.findings)
        (finding.minor ? profile.minor : profile.findings).push_back(std::move(finding));
    return profile;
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
    if (span.length() > 0 && span.length() < trace.duration)
        facts.front() +=
            formatted(" from {} of {}", formatSeconds(inSeconds(span.from)), formatSeconds(inSeconds(trace.duration)));
    if (!trace.pauses.empty())
        facts.front() += formatted(", or {} without capturing", formatSeconds(profile.untracedSeconds));
    if (std::ranges::any_of(profile.findings, isPricedFix))
        facts.front() += formatted(", or about {} with all {}fixes", formatSeconds(profile.withAllFixes.seconds),
                                   lacksPrices(profile) ? "priced " : "");
    if (trace.processes.size() > 1)
        facts.push_back(formatted("{} processes", trace.processes.size()));
    if (profile.summary.peakDeviceMemory > 0)
        facts.push_back(formatBytes(profile.summary.peakDeviceMemory) + " of device memory at most");
    for (Index device = 0; device < trace.devices.size(); ++device)
        facts.push_back(trace.deviceName(device));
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
                                    summary.untimed, many(summary.commandCount, "command")));
    if (summary.estimated > 0)
        caveats.push_back(formatted("Times marked ~ are estimates: of {}, {} short ones were left untimed, because an "
                                    "event would slow them. --time-all times them all.",
                                    many(summary.commandCount, "command"), summary.estimated));
    if (const double cost = profile.replayedSeconds - profile.untracedSeconds;
        cost > std::max(0.01, 0.05 * profile.replayedSeconds))
        caveats.push_back(formatted("Recording{} took about {} of this. Savings are for the program without it.",
                                    profile.trace->pauses.empty() ? "" : " and capturing", formatSeconds(cost)));
    if (summary.span.length() == 0)
        caveats.push_back(formatted("The span lies past the end of the trace, which is {} long.",
                                    formatSeconds(inSeconds(profile.trace->duration))));
    return caveats;
}

std::string savingText(const Finding& finding)
{
    if (!finding.saving)
        return finding.unpriced == Finding::Unpriced::NeedsCurves ? "Saving unknown" : "Not priced";
    const auto& [seconds, low, high] = *finding.saving;
    if (high - low <= seconds / 10)
        return "Saves " + formatSeconds(seconds);
    return formatted("Saves about {} ({} to {})", formatSeconds(seconds), low > 0 ? formatSeconds(low) : "0",
                     formatSeconds(high));
}

std::string whereOf(const Profile& profile, const Finding& finding)
{
    return profile.trace->sites[profile.trace->calls[finding.call].site].label();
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
    if (profile.findings.empty()) {
        const bool sawAll = trace.status == TraceStatus::Complete && trace.timing != Timing::None;
        lines = {sawAll ? "Nothing to fix. " + boundOf(profile) + startUpOf(profile)
                        : "No finding in what was recorded."};
    } else if (std::ranges::all_of(profile.findings, &Finding::isWhatIf)) {
        lines = {"Nothing to fix in the host's calls. " + boundOf(profile) + startUpOf(profile)};
    }
    if (std::ranges::count_if(profile.findings, [](const Finding& one) { return one.saving.has_value(); }) > 1)
        lines.insert(lines.begin(), "Savings overlap, so do not add them up.");
    if (const auto habits = minorHabits(profile); !habits.empty())
        lines.push_back(habits);
    if (lacksPrices(profile))
        lines.push_back(formatted(
            "The unknown savings need this device's curves, which take a few seconds: clscope summary {} --measure",
            shellQuoted(profile.file)));
    return lines;
}

} // namespace clscope::trace
