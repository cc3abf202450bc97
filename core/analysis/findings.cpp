#include "analysis/findings.h"

#include "analysis/advice.h"
#include "analysis/feature_findings.h"
#include "analysis/link_findings.h"
#include "display/labels.h"
#include "kernel/answers/findings.h"
#include "kernel/answers/ranking.h"
#include "model/formatted.h"

#include <cmath>

namespace clscope {
namespace {

using Group = std::vector<const Series*>;

std::string titlesOf(const Run& run, const Group& group)
{
    return sentenceList(mapped(group, [&](const Series* one) { return "\"" + run.variantOf(*one).title + "\""; }));
}

double metricOf(const Point& point, const char* name)
{
    const auto found = point.metrics.find(name);
    return found == point.metrics.end() ? 0 : found->second;
}

/// The largest size that both have a figure at.
std::optional<Bytes> largestShared(const Series& a, const Series& b)
{
    for (auto point = a.points.rbegin(); point != a.points.rend(); ++point)
        if (point->value && point->x && expectAt(b, *point->x))
            return point->x;
    return {};
}

std::string cacheFinding(const Series& latency)
{
    Strings parts;
    for (const auto& level : cacheLevels(latency)) {
        const auto time = level.seen.high > 1.2 * level.seen.low // then it is more of a slope
                              ? formatNumber(level.seen.low) + "–" + formatValue(level.seen.high, "ns")
                              : formatValue(level.nanoseconds, "ns");
        parts.push_back(time + (level.isMemory ? " from memory" : " up to " + formatBytes(level.upTo)));
    }
    return parts.empty() ? "" : "A load takes " + sentenceList(parts) + ".";
}

/// Whether in every pass the last frames wait clearly longer than the first, and longer than a frame.
bool fallsBehind(const Point& point)
{
    return !point.seconds.empty() && std::ranges::all_of(point.seconds, [&](const Samples& pass) {
        const auto third = std::max<std::ptrdiff_t>(1, std::ssize(pass) / 3);
        return median({pass.end() - third, pass.end()}) >
               median({pass.begin(), pass.begin() + third}) + metricOf(point, deadlineMetric);
    });
}

std::string deadlineFinding(const Run& run, const Group& streams, std::optional<Bytes> size)
{
    Strings parts;
    for (const auto* series : streams)
        if (const auto* point =
                size ? findBy(series->points, &Point::x, size) : headlineOf(run.experimentOf(*series), *series);
            point && point->value && point->x && metricOf(*point, deadlineMetric) > 0) {
            const double missed = metricOf(*point, "frames_missed");
            if (parts.empty())
                parts.push_back(formatted("{} frames at {:g} a second:", formatBytes(*point->x),
                                          1 / metricOf(*point, deadlineMetric)));
            parts.push_back(formatted(
                "{} {} (p95 {}, p99 {}, worst {}).", titlesOf(run, {series}),
                fallsBehind(*point) ? "cannot keep up: its backlog grows with every frame"
                : missed > 0        ? formatted("misses {:g} of {:g} deadlines", missed, metricOf(*point, "frames"))
                                    : "keeps up",
                formatSeconds(metricOf(*point, "p95_seconds")), formatSeconds(metricOf(*point, "p99_seconds")),
                formatSeconds(metricOf(*point, "worst_seconds"))));
        }
    if (const auto* source = parts.empty() ? nullptr : findBy(streams.front()->notes, &Note::code, note::borrowed))
        parts.push_back(source->text);
    return join(parts, " ");
}

std::string bestFinding(const Run& run, const ExperimentInfo& experiment, const Group& group)
{
    const auto* best = bestHeadlineAmong(experiment, group);
    if (!best)
        return {};
    const auto* top = headlineOf(experiment, *best);
    return formatted("The best figure{} is {}{}{}.",
                     experiment.headline == Headline::Uncached ? " past the caches"
                     : endsTheCurve(experiment, *best)         ? " at the largest size"
                                                               : "",
                     formatValue(*top->value, best->unit), group.size() > 1 ? ", for " + titlesOf(run, {best}) : "",
                     top->x ? formatted(" ({}: {})", lowered(experiment.axisLabel), formatX(experiment.axis, *top->x))
                            : "");
}

std::string findingFor(const Run& run, const ExperimentInfo& experiment, const Group& group)
{
    if (std::ranges::all_of(group, [](const Series* one) { return hasNote(one->notes, note::noOp); }))
        return "Nothing moves on this device, so there are times but no bandwidth.";
    if (auto finding = featureFinding(run, group.front()->devices.front(), experiment.role); !finding.empty())
        return finding;
    if (experiment.role == role::stream || experiment.role == role::deadline)
        return streamFinding(run, group);
    if (experiment.role == role::ownKernel)
        return join(kernelFindings(run, rivalsOf(run, *group.front())), " "); // a chart may show only the finalists
    if (experiment.role == role::timeline)
        return timelineFinding(run, group);
    if (experiment.role == role::memoryLatency)
        return cacheFinding(*group.front());
    if (experiment.role == role::setup)
        return pinningFinding(run, group.front()->devices.front());
    return isARace(experiment) && group.size() > 1 ? leadsFinding(run, group) : bestFinding(run, experiment, group);
}

/// For a picture of one size, which says nothing of the others.
std::string leadAt(const Run& run, const Group& group, X x)
{
    auto there = mapped(group, [](const Series* one) { return *one; });
    for (auto& series : there)
        std::erase_if(series.points, [&](const Point& point) { return point.x != x; });
    return leadsFinding(run, mapped(there, [](const Series& one) { return &one; }));
}

} // namespace

std::string leadsFinding(const Run& run, const Group& all)
{
    const auto routes = contendersAmong(all);
    const auto leads = leadsAmong(routes);
    if (leads.empty())
        return routes.empty() ? "" : bestFinding(run, run.experimentOf(*routes.front()), routes);
    const auto& experiment = run.experimentOf(*routes.front());
    const auto place = [&](std::uint64_t x) { return formatX(experiment.axis, x); };
    const auto describe = [&](const Lead& lead) {
        const auto range = lead.from == lead.to ? "at " + place(lead.from)
                                                : formatted("from {} to {}", place(lead.from), place(lead.to));
        if (lead.winners.size() > 1)
            return formatted("{}, tied, {}", titlesOf(run, lead.winners), range);
        return formatted("{} {}{}", titlesOf(run, lead.winners), range,
                         lead.ties ? formatted(" (tied with others at {} of {} sizes)", lead.ties, lead.sizes) : "");
    };
    const bool onlyTies = leads.size() == 1 && leads[0].winners.size() == 1 && leads[0].ties == leads[0].sizes;
    auto text =
        onlyTies
            ? formatted("No route leads alone: {} ties for fastest at every size.", titlesOf(run, leads[0].winners))
            : formatted("Fastest{}: {}.", experiment.axis == Axis::Size ? "" : ", by " + lowered(experiment.axisLabel),
                        join(mapped(leads, describe), "; "));
    const auto* winner = leads.back().winners.front();
    if (const auto* baseline = seriesWithTrait(run, routes, trait::baseline))
        if (const auto size = largestShared(*winner, *baseline); size && *size >= leads.back().from)
            if (const auto ours = *expectAt(*winner, *size), theirs = *expectAt(*baseline, *size);
                ours.seconds < theirs.seconds && !tied(ours, theirs))
                text += formatted(" At {} that is {:.1f}× as fast as {}.", place(*size), theirs.seconds / ours.seconds,
                                  titlesOf(run, {baseline}));
    return text;
}

std::string pinningFinding(const Run& run, const std::string& deviceId, std::optional<Bytes> size)
{
    const auto uploads = seriesInRole(run, deviceId, role::upload);
    const auto* pinned = seriesWithTrait(run, uploads, trait::pinned);
    const auto* paged = seriesWithTrait(run, uploads, trait::baseline);
    const auto* pinning = seriesWithTrait(run, seriesInRole(run, deviceId, role::setup), trait::pinned);
    if (!pinned || !paged || !pinning)
        return {};
    if (!size)
        size = std::min(largestShared(*pinning, *paged), largestShared(*pinning, *pinned));
    const auto fast = expectAt(*pinned, size.value_or(0));
    const auto slow = expectAt(*paged, size.value_or(0));
    const auto cost = expectAt(*pinning, size.value_or(0));
    if (!fast || !slow || !cost)
        return {};
    if (fast->seconds >= slow->seconds || tied(*fast, *slow))
        return formatted("At {}, pinned memory uploads no faster than paged, so pinning never repays itself.",
                         formatBytes(*size));
    return formatted(
        "Pinning {} takes {}, and is repaid after {}.", formatBytes(*size), formatSeconds(cost->seconds),
        counted(static_cast<std::size_t>(std::min(1e15, std::ceil(cost->seconds / (slow->seconds - fast->seconds)))),
                "upload"));
}

std::string streamFinding(const Run& run, const Group& streams, std::optional<Bytes> size)
{
    if (!streams.empty() && run.experimentOf(*streams.front()).role == role::deadline)
        return deadlineFinding(run, streams, size);
    const auto* serial = seriesWithTrait(run, streams, trait::baseline);
    const auto* overlapped = seriesWithTrait(run, streams, trait::overlapped);
    if (!serial || !overlapped)
        return {};
    if (!size)
        size = largestShared(*serial, *overlapped);
    const auto alone = expectAt(*serial, size.value_or(0));
    const auto together = expectAt(*overlapped, size.value_or(0));
    if (!alone || !together)
        return {};
    auto text = formatted("{} frames{}: {} a second serially, {} double-buffered.", formatBytes(*size),
                          alone->measured ? "" : " (estimate)", formatNumber(1 / alone->seconds),
                          formatNumber(1 / together->seconds));
    if (together->seconds >= alone->seconds || tied(*alone, *together))
        return text + " Overlapping gains nothing beyond the noise.";
    const auto* point = findBy(serial->points, &Point::x, size);
    const double transfers = alone->seconds - (point ? metricOf(*point, "kernel_seconds") : alone->seconds);
    if (transfers > 0)
        text += formatted(" Overlapping hides {:.0f}% of the time that is not the kernel's.",
                          100 * std::min(1.0, (alone->seconds - together->seconds) / transfers));
    return text;
}

std::vector<Paragraph> deviceFindings(const Run& run, const Device& device)
{
    auto findings = linkFindings(run, device);
    findings.push_back({pinningFinding(run, device.id)});
    for (const auto* latency : seriesInRole(run, device.id, role::memoryLatency))
        findings.push_back({cacheFinding(*latency)});
    for (const auto* role : {role::stream, role::deadline})
        findings.push_back({streamFinding(run, seriesInRole(run, device.id, role))});
    for (const auto& finding : featureFindings(run, device.id))
        findings.push_back({finding});
    std::erase_if(findings, [](const Paragraph& finding) { return finding.text.empty(); });
    return findings;
}

std::string captionOf(const Figure& figure)
{
    if (figure.picture == Picture::Checks || figure.curves.empty())
        return {};
    const auto& run = *figure.curves.front().run;
    std::map<Strings, Group> groups;
    for (const auto& curve : figure.curves)
        if (curve.run.get() == &run && figure.shows(curve) &&
            (figure.experiment.role == role::ownKernel ||
             (findBy(curve.series->points, &Point::status, Status::Ok) && !isUnreliable(*curve.series))))
            groups[curve.series->devices].push_back(curve.series);
    Strings sentences;
    for (const auto& [devices, group] : groups)
        if (const auto finding = figure.picture == Picture::Phases && (figure.experiment.role == role::endToEnd ||
                                                                       figure.experiment.headline == Headline::Last)
                                     ? leadAt(run, group, figure.x)
                                     : findingFor(run, figure.experiment, group);
            !finding.empty() && sentences.size() < 4)
            sentences.push_back(groups.size() > 1 ? devicesLabel(run, devices) + ": " + finding : finding);
    const bool isOneOfSeveral = std::ranges::any_of(
        figure.curves, [&](const Curve& curve) { return curve.run.get() != &run && figure.shows(curve); });
    return (isOneOfSeveral && !sentences.empty() ? "Of " + runLabel(run) + " alone. " : "") + join(sentences, " ");
}

} // namespace clscope
