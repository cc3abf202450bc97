#include "trace/rules/findings.h"

#include "trace/rules/rule.h"

namespace clscope::trace {

// Each is defined in the file of its code. A new rule needs its line here, and nothing else.
#define RULES(RULE)                                                                                                    \
    RULE(failedCall, "failed-call")                                                                                    \
    RULE(buildTime, "build-time")                                                                                      \
    RULE(unusedBuild, "unused-build")                                                                                  \
    RULE(pagedTransfers, "paged-transfers")                                                                            \
    RULE(smallTransfers, "small-transfers")                                                                            \
    RULE(repeatedUpload, "repeated-upload")                                                                            \
    RULE(finishPerLaunch, "finish-per-launch")                                                                         \
    RULE(bufferChurn, "buffer-churn")                                                                                  \
    RULE(kernelChurn, "kernel-churn")                                                                                  \
    RULE(tinyKernels, "tiny-kernels")                                                                                  \
    RULE(idleDevice, "idle-device")                                                                                    \
    RULE(noOverlap, "no-overlap")                                                                                      \
    RULE(growingMemory, "growing-memory")

#define DECLARE(rule, code) Findings rule(Facts& facts);
RULES(DECLARE)

namespace {

/// A habit that is everywhere is told by its worst few places.
constexpr std::size_t mostPerRule = 3;

double activeSecondsOf(const Trace& trace, const Span& span)
{
    Span active{never, 0};
    forEachStep(trace, span, [&](const Step& step) {
        active = {std::min<Time>(active.from, step.call.start),
                  std::max<Time>({active.to, step.call.end, step.command.end})};
    });
    Time length = std::max<Time>(0, active.length());
    for (const auto& build : trace.builds)
        length -= std::max<Time>(0, active.overlap(trace.calls[build.call].span()));
    return inSeconds(std::max<Time>(0, length));
}

/// Threads that have a habit at the same time lose its seconds together, not one after another.
void shareAmongThreads(const Facts& facts, Findings& findings)
{
    const auto& trace = facts.trace;
    if (trace.threads.size() < 2 || findings.empty())
        return;
    std::map<Index, std::map<Time, Span>> spans; // by site and thread
    for (const auto& finding : findings)
        spans[trace.calls[finding.call].site];
    for (const auto& call : facts.calls())
        if (const auto site = spans.find(call.site); site != spans.end())
            site->second.try_emplace(call.thread, call.span()).first->second.to = call.end;
    for (auto& finding : findings) {
        auto ofThreads =
            mapped(spans.at(trace.calls[finding.call].site), [](const auto& entry) { return entry.second; });
        std::ranges::sort(ofThreads, {}, &Span::from);
        Time each = 1;
        Time together = 1;
        Time covered = 0;
        for (const auto& span : ofThreads) {
            each += span.length();
            together += std::max<Time>(0, span.to - std::max(span.from, covered));
            covered = std::max(covered, span.to);
        }
        const double share = static_cast<double>(together) / static_cast<double>(each);
        finding.stake *= share;
        if (finding.saving)
            *finding.saving = *finding.saving * share;
    }
}

/// For a line in a helper that several others call.
std::string callersOf(const Site& site)
{
    std::multimap<std::uint64_t, std::string, std::greater<>> busiest;
    for (const auto& [caller, calls] : site.callers)
        busiest.emplace(calls, caller);
    if (busiest.size() < 2)
        return {};
    auto named = mapped(
        busiest, [](const auto& entry) { return formatted("{} ({})", entry.second, many(entry.first, "call")); });
    if (named.size() > mostPerRule) {
        named.resize(mostPerRule - 1);
        named.push_back(formatted("{} other lines", busiest.size() - named.size()));
    }
    return formatted(" {} is reached from {}.", site.label(), sentenceList(named));
}

void rank(Findings& findings)
{
    std::ranges::stable_sort(findings, std::greater(), [](const Finding& one) {
        return std::tuple(!one.minor, one.saving ? one.saving->seconds : -1, one.unpriced, one.stake);
    });
}

} // namespace

bool Facts::covers(Index call) const
{
    return call != none && trace.calls[call].start >= summary.span.from && trace.calls[call].start < summary.span.to;
}

std::span<const Call> Facts::calls() const
{
    const auto [first, last] = trace.callsIn(summary.span);
    return std::span(trace.calls).subspan(first, last - first);
}

std::string Facts::where(Index call) const
{
    const auto& site = trace.sites[trace.calls[call].site];
    return site.file.empty() ? formatted("{} ({})", site.label(), trace.calls[call].info().name) : site.label();
}

SiteOnDevice Facts::placeOf(const Call& line, const Call& enqueues) const
{
    return SiteOnDevice{line.site} << 32 |
           trace.queues[static_cast<std::size_t>(trace.commands[enqueues.command()].queue)].device;
}

Prices& Facts::pricesAt(Index call)
{
    return pricing[static_cast<std::size_t>(&deviceAt(call) - trace.devices.data())];
}

Amount Facts::untracedCostOf(const Instances& transfers)
{
    const Bytes size = transfers.bytes / transfers.count;
    if (deviceAt(transfers.call).isCpu || trace.timing == Timing::None || size > 64 * KiB)
        return {transfers.seconds};
    const auto direction = trace.workOf(trace.commands[trace.calls[transfers.call].command()]).direction;
    const auto each = pricesAt(transfers.call).of(transferPrice(direction, false), size);
    if (!each)
        return {transfers.seconds, transfers.seconds / 2, transfers.seconds};
    const auto all = *each * static_cast<double>(transfers.count);
    return {std::min(transfers.seconds, all.seconds), std::min(transfers.seconds, all.low),
            std::min(transfers.seconds, all.high)};
}

bool Facts::matters(double seconds) const
{
    return seconds >= std::max({1e-3, 0.03 * activeSeconds, 0.005 * inSeconds(summary.span.length())});
}

std::string Instances::described(std::string_view noun) const
{
    return formatted("{} of {}{}", many(count, noun), bytes % count ? "about " : "", formatBytes(bytes / count));
}

Finding Instances::finding(std::string text, std::optional<Amount> saving, const char* fix, const char* snippet) const
{
    return {.text = std::move(text),
            .count = count,
            .call = call,
            .saving = saving,
            .stake = seconds,
            .fix = fix,
            .snippet = snippet};
}

bool crossesTheLink(const Work& work)
{
    return work.kind == WorkKind::Transfer && work.direction != Direction::Copy;
}

std::string countText(std::uint64_t count)
{
    return count < 1000 ? std::to_string(count) : formatNumber(static_cast<double>(count));
}

std::string many(std::uint64_t count, std::string_view noun)
{
    return formatted("{} {}{}", countText(count), noun, count == 1 ? "" : noun.ends_with("ch") ? "es" : "s");
}

std::vector<Finding> findingsIn(const Trace& trace, const Summary& summary, Pricing& pricing)
{
    pricing.resize(trace.devices.size());
    Facts facts{trace, summary, pricing, Waits(trace), activeSecondsOf(trace, summary.span)};
    Findings all;
    const auto apply = [&](Findings (*rule)(Facts&), const char* code) {
        auto found = rule(facts);
        shareAmongThreads(facts, found);
        for (auto& finding : found)
            finding.minor |= finding.saving && !facts.matters(finding.saving->seconds);
        rank(found);
        found.resize(std::min(found.size(), mostPerRule));
        for (auto& finding : found) {
            finding.code = code;
            finding.text += callersOf(trace.sites[trace.calls[finding.call].site]);
        }
        append(all, found);
    };
#define APPLY(rule, code) apply(rule, code);
    RULES(APPLY)
    rank(all);
    return all;
}

} // namespace clscope::trace
