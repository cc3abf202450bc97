#include "analysis/kernel_findings.h"

#include "analysis/advice.h"
#include "display/labels.h"
#include "experiments/roles/roles.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "model/json_mapping.h"
#include "model/selection.h"

namespace clscope {
namespace {

using Configurations = std::vector<const Series*>;

struct Winner {
    const Series* series = nullptr;
    const Point* point = nullptr;
};

/// At the largest size that most configurations reached. One that failed at any size never wins.
Winner winnerOf(Configurations configurations)
{
    std::erase_if(configurations, [](const Series* one) { return one->status != Status::Ok; });
    std::map<X, std::vector<Winner>> fields;
    for (const auto* series : configurations)
        for (const auto& point : series->points)
            if (point.value && point.x && typicalSeconds(point))
                fields[point.x].push_back({series, &point});
    const std::vector<Winner>* largest = nullptr;
    for (const auto& [x, field] : fields)
        if (!largest || field.size() >= largest->size() || 2 * field.size() > configurations.size())
            largest = &field;
    return largest ? std::ranges::min(*largest, {}, [](const Winner& one) { return typicalSeconds(*one.point); })
                   : Winner();
}

std::string bestConfiguration(const Run& run, const Configurations& configurations, const Winner& best)
{
    const auto size = *best.point->x;
    auto text =
        formatted("Best at {}: \"{}\", {} in {}", formatBytes(size), run.variantOf(*best.series).title,
                  formatValue(*best.point->value, best.series->unit), formatSeconds(*typicalSeconds(*best.point)));
    const auto* baseline = seriesWithTrait(run, configurations, trait::baseline);
    const auto usual = baseline && baseline != best.series && baseline->status == Status::Ok ? expectAt(*baseline, size)
                                                                                             : std::nullopt;
    const auto fastest = expectAt(*best.series, size);
    if (!usual || !fastest)
        return text + ".";
    return text +
           (tied(*usual, *fastest) ? ", tied with"
                                   : formatted(", {:.2f}× as fast as", usual->seconds / fastest->seconds)) +
           formatted(" \"{}\".", run.variantOf(*baseline).title);
}

std::string bandwidthShare(const Run& run, const Winner& best)
{
    double bandwidth = 0;
    for (const auto* series : seriesInRole(run, best.series->devices.front(), role::memoryBandwidth))
        if (const auto* point = headlineOf(run.experimentOf(*series), *series))
            bandwidth = std::max(bandwidth, *point->value);
    if (bandwidth == 0)
        return "Run " + firstInRole(role::memoryBandwidth) + " with it to see its share of the memory's bandwidth.";
    return formatted("That is {:.0f}% of the memory's measured {}{}.", 100 * *best.point->value / bandwidth,
                     formatValue(bandwidth, "GB/s"),
                     hasNote(best.point->notes, note::cached) ? ", but caches may serve part of a problem of this size"
                                                              : "");
}

std::optional<Marker> markerOf(const Run& run, const Winner& best)
{
    if (!best.point || !best.point->metrics.contains(operationsMetric))
        return {};
    const double operations = best.point->metrics.at(operationsMetric);
    const Marker marker{operations / best.point->work, valueOf("GFLOP/s", operations, *typicalSeconds(*best.point)),
                        run.experimentOf(*best.series).title};
    return marker.x > 1e-6 && marker.x < 1e9 ? std::optional(marker) : std::nullopt;
}

std::string rooflinePlace(const Run& run, const Winner& best)
{
    const auto marker = markerOf(run, best);
    const auto rooflines = seriesInRole(run, best.series->devices.front(), role::roofline);
    if (!marker || rooflines.empty())
        return {};
    double peak = 0;
    double slope = 0;
    for (const auto& point : rooflines.front()->points)
        if (point.value && point.x) {
            peak = std::max(peak, *point.value);
            slope = slope > 0 ? slope : *point.value / static_cast<double>(*point.x);
        }
    const double roof = std::min(peak, slope * marker->x);
    return formatted(
        "With {} operations per byte it is bound by {}, and its {} are {:.0f}% of the roofline's {} there.",
        formatNumber(marker->x), roof < peak ? "memory" : "arithmetic", formatValue(marker->value, "GFLOP/s"),
        100 * marker->value / roof, formatNumber(roof));
}

Configurations seriesOf(const Run& run, const KernelSetup& kernel, const Device& device, std::string_view role)
{
    Configurations found;
    for (const auto& series : run.series)
        if (series.devices.front() == device.id && madeFrom(series, kernel) && run.experimentOf(series).role == role)
            found.push_back(&series);
    return found;
}

double secondsIn(const Point& point, const std::string& phase)
{
    return point.phases.contains(phase) ? std::clamp(point.phases.at(phase), 0.0, 1e9) : 0;
}

} // namespace

Strings kernelFindings(const Run& run, const Configurations& configurations)
{
    Strings findings;
    if (const auto best = winnerOf(configurations); best.series)
        findings = {bestConfiguration(run, configurations, best), bandwidthShare(run, best), rooflinePlace(run, best)};
    if (const auto failed = std::ranges::count(configurations, Status::Failed, &Series::status))
        findings.push_back(counted(static_cast<std::size_t>(failed), "configuration") + " failed, and cannot win.");
    std::erase(findings, "");
    return findings;
}

std::string timelineFinding(const Run& run, const Configurations& timelines)
{
    Strings sentences;
    for (const auto* series : timelines)
        if (const auto* point = headlineOf(run.experimentOf(*series), *series); point && point->x) {
            const auto& phases = run.experimentOf(*series).phases;
            double total = 1e-12;
            for (const auto& phase : phases)
                total += secondsIn(*point, phase);
            sentences.push_back(formatted(
                "From {} memory, a job of {} takes {}: {}.", run.variantOf(*series).title, formatBytes(*point->x),
                formatSeconds(total), join(mapped(phases, [&](const std::string& phase) {
                    return formatted("{} {:.0f}%", phase, 100 * secondsIn(*point, phase) / total);
                }))));
        }
    return join(sentences, " ");
}

Document kernelsDocument(const Run& run)
{
    Document document;
    for (const auto& kernel : run.plan.kernels)
        for (const auto& device : run.devices) {
            const auto configurations = seriesOf(run, kernel, device, role::ownKernel);
            auto findings = kernelFindings(run, configurations);
            findings.push_back(timelineFinding(run, seriesOf(run, kernel, device, role::timeline)));
            if (const auto best = winnerOf(configurations); best.point)
                findings.push_back("The driver reports " + describeLimits(best.point->metrics) + ".");
            std::erase(findings, "");
            if (!findings.empty())
                document.push_back(
                    Heading{2, formatted("Kernel {} on {}", kernel.kernel, devicesLabel(run, {device.id}))});
            for (const auto& finding : findings)
                document.push_back(Paragraph{finding});
        }
    return document;
}

std::vector<Marker> rooflineMarkers(const Run& run)
{
    std::vector<Marker> markers;
    for (const auto& kernel : run.plan.kernels)
        for (const auto& device : run.devices)
            if (auto marker = markerOf(run, winnerOf(seriesOf(run, kernel, device, role::ownKernel)))) {
                marker->label += run.devices.size() > 1 ? " on " + device.id : "";
                markers.push_back(*marker);
            }
    return markers;
}

std::string traceText(const Runs& runs)
{
    // Each curve is a process and each of its points a thread, all starting at zero so that they line up.
    auto events = json::Out::array();
    int process = 0;
    for (const auto& run : runs)
        for (const auto& series : run->series) {
            const auto& experiment = run->experimentOf(series);
            int thread = 1024 * ++process;
            const auto name = [&](const char* what, const std::string& text) {
                events.push_back(
                    {{"ph", "M"}, {"name", what}, {"pid", process}, {"tid", thread}, {"args", {{"name", text}}}});
            };
            for (const auto& point : series.points) {
                if (point.status != Status::Ok || point.phases.empty())
                    continue;
                if (thread++ % 1024 == 0)
                    name("process_name",
                         join({experiment.title, run->variantOf(series).title, devicesLabel(*run, series.devices)}));
                name("thread_name", formatX(experiment.axis, point.x.value_or(0)));
                std::int64_t start = 0; // whole nanoseconds, so that no phase overlaps the next
                for (const auto& phase : experiment.phases) {
                    const std::int64_t length = std::llround(1e9 * secondsIn(point, phase));
                    events.push_back({{"ph", "X"},
                                      {"name", phase},
                                      {"pid", process},
                                      {"tid", thread},
                                      {"ts", static_cast<double>(start) / 1e3},
                                      {"dur", static_cast<double>(length) / 1e3}});
                    start += length;
                }
            }
        }
    if (events.empty())
        throw InputError("A trace shows phases, and these results have none. Profile a kernel, or run " +
                         firstInRole(role::endToEnd) + ".");
    return json::dump({{"traceEvents", events}}) + '\n';
}

} // namespace clscope
