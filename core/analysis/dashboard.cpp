#include "analysis/dashboard.h"

#include "analysis/advice.h"
#include "analysis/findings.h"
#include "analysis/limits.h"
#include "analysis/link_findings.h"
#include "display/labels.h"
#include "experiments/roles/roles.h"
#include "kernel/answers/findings.h"
#include "kernel/answers/ranking.h"
#include "model/formatted.h"

namespace clscope {
namespace {

using Group = std::vector<const Series*>;

Group curvesOf(const Run& run, const Device& device, std::string_view experiment)
{
    Group curves;
    for (const auto& series : run.series)
        if (series.devices == Strings{device.id} && series.experiment == experiment)
            curves.push_back(&series);
    return curves;
}

const Point* headlineIn(const Run& run, const Series& series)
{
    return isContender(series) ? headlineOf(run.experimentOf(series), series) : nullptr;
}

/// The vital's own variant; or else the best at the largest size that half of them reached, where a cache helps least.
/// One that is faster still at that one's end, or beyond it, takes its place.
const Series* leaderOf(const Run& run, Group curves, const Vital& vital)
{
    std::erase_if(curves, [&](const Series* one) {
        return !headlineIn(run, *one) || (vital.variant && one->variant != vital.variant);
    });
    if (curves.empty())
        return nullptr;
    auto ends = mapped(curves, [&](const Series* one) { return headlineIn(run, *one)->x; });
    std::ranges::sort(ends);
    const auto* best = std::ranges::max(curves, {}, [shared = ends[ends.size() / 2]](const Series* one) {
        const auto* point = findBy(one->points, &Point::x, shared);
        return point ? point->value : std::nullopt;
    });
    return std::ranges::max(curves, {}, [&](const Series* one) {
        const auto& point = *headlineIn(run, *one);
        return std::pair(point.x >= headlineIn(run, *best)->x, point.value);
    });
}

void explainAbsence(Tile& tile, const Run& run, const Group& curves)
{
    const auto any = [&](Status status) { return findBy(curves, &Series::status, status); };
    const auto noOp = [](const Series* one) { return hasNote(one->notes, note::noOp); };
    if (curves.empty()) {
        tile.headline = "Not in this run";
    } else if (run.status == RunStatus::Running && any(Status::Pending)) {
        tile.headline = "Waiting…";
    } else if (std::ranges::any_of(curves, noOp)) {
        tile.headline = "Nothing moves";
        tile.detail = "The driver has no copy to make, so there are only times.";
    } else if (any(Status::Ok) || any(Status::Pending)) {
        tile.headline = "No headline";
        tile.detail = run.status == RunStatus::Complete ? "The run lacks the curve or the size that would give one."
                                                        : "The run has not come that far.";
    } else {
        tile.headline = any(Status::Failed) ? "Failed" : any(Status::Skipped) ? "Skipped" : "Unsupported";
        tile.detail = oneLine(curves.front()->reason);
    }
}

struct Limit {
    std::optional<double> value;
    const char* words; ///< whose it is, or why there is none
};

Limit limitOf(const Run& run, const Device& device, Bound bound)
{
    switch (bound) {
    case Bound::Memory:
        return {memoryLimit(device), memoryLimit(device) ? "the memory's" : "The memory's limit is not known."};
    case Bound::Arithmetic:
        return {fp32Limit(device), fp32Limit(device) ? "the cores'" : "The cores' limit is not known."};
    case Bound::None: return {{}, "The driver sets this, and not the hardware."};
    case Bound::Link: break;
    }
    if (sharesHostMemory(device.properties))
        return {{}, "No link limits it: the memory is the host's."};
    if (const auto loaded = loadedLinkLimit(run, device))
        return {loaded, "the link's"};
    const auto most = linkLimit(device, true);
    return {most, most ? "the link's best," : "The link's limit is not known."};
}

void addShare(Tile& tile, const Run& run, const Device& device, Bound bound, double value)
{
    const auto limit = limitOf(run, device, bound);
    tile.limit = limit.words;
    if (!limit.value)
        return;
    const auto most = formatValue(*limit.value, tile.series->unit);
    // A card may boost past the clock that it reports. Past any other limit, the data did not go that way.
    if (value > 1.02 * *limit.value && bound != Bound::Arithmetic) {
        tile.limit = formatted("Above {} {}.", limit.words, most);
        tile.warning = "A cache served it, or it did not move.";
        return;
    }
    tile.share = value / *limit.value;
    tile.limit = formatted("{:.0f}% of {} {}", 100 * *tile.share, limit.words, most);
}

std::string warningAbout(const Run& run, const Device& device, const Group& curves, const Tile& tile, Bound bound)
{
    if (const auto failed = std::ranges::count(curves, Status::Failed, &Series::status))
        return counted(static_cast<std::size_t>(failed), "curve") + " failed.";
    if (!tile.series || !tile.warning.empty())
        return tile.warning;
    if (const auto loaded = loadedLinkLimit(run, device);
        bound == Bound::Link && loaded && loaded < linkLimit(device, true))
        return "The link ran below its best.";
    if (hasNote(tile.series->notes, note::disturbed))
        return "Disturbed: it drifted by over a quarter.";
    const auto unsteady = static_cast<std::size_t>(std::ranges::count_if(tile.series->points, isUnsteady));
    return unsteady > 0 ? formatted("{} of {} unsteady.", unsteady, counted(tile.series->points.size(), "point")) : "";
}

/// The advice for the largest size that the plain route reached, in a sentence.
std::string largeUploadFinding(const Run& run, const Device& device)
{
    const auto uploads = seriesInRole(run, device.id, role::upload);
    const auto* baseline = seriesWithTrait(run, uploads, trait::baseline);
    X size;
    for (const auto* series : baseline ? Group{baseline} : uploads)
        if (const auto* point = headlineIn(run, *series))
            size = std::max(size, point->x);
    const auto ranking = size ? rankRoutes(run, device.id, {.size = size}) : std::vector<RouteChoice>();
    if (ranking.size() < 2)
        return {};
    const auto& best = recommendedOf(run, ranking);
    const auto ties = std::ranges::count(ranking, true, &RouteChoice::tiesWithBest) - 1;
    auto text = formatted("Upload {} by \"{}\": {}", formatBytes(*size), run.variantOf(*best.series).title,
                          formatSeconds(best.time.seconds));
    if (const auto* plain = findBy(ranking, &RouteChoice::series, baseline); plain && !plain->tiesWithBest)
        text += formatted(", {:.1f}× as fast as \"{}\"", plain->time.seconds / best.time.seconds,
                          run.variantOf(*plain->series).title);
    return text +
           (ties ? formatted(". It ties with {}.", counted(static_cast<std::size_t>(ties), "other route")) : ".");
}

std::vector<Paragraph> troubleOf(const Run& run, const Device& device)
{
    std::vector<Paragraph> trouble;
    if (run.status == RunStatus::Cancelled || run.status == RunStatus::Interrupted)
        trouble.push_back({formatted("The run was {}; these are its results so far.", nameOf(run.status)), true});
    Group failed;
    std::size_t disturbed = 0;
    std::size_t measured = 0;
    for (const auto& series : run.series)
        if (contains(series.devices, device.id)) {
            measured += series.status == Status::Ok;
            disturbed += hasNote(series.notes, note::disturbed);
            if (series.status == Status::Failed)
                failed.push_back(&series);
        }
    if (!failed.empty())
        trouble.push_back({formatted("{}/{} failed: {}{}", failed[0]->experiment, failed[0]->variant,
                                     oneLine(split(failed[0]->reason, '\n').front()),
                                     failed.size() > 1 ? formatted(" (and {} more)", failed.size() - 1) : ""),
                           true});
    if (disturbed > measured / 10)
        trouble.push_back({counted(disturbed, "curve") +
                               " drifted by over a quarter between passes. Measure again when the machine is quiet.",
                           true});
    return trouble;
}

} // namespace

RunPtr vitalsOf(const Run& run, const Device& device)
{
    auto part = std::make_shared<Run>(run.withoutSeries());
    for (const auto& series : run.series)
        if (series.devices == Strings{device.id} && // downloads also show what the link can do
            (findBy(vitals(), &Vital::experiment, series.experiment) ||
             run.experimentOf(series).role == role::download))
            part->series.push_back(series);
    return part;
}

std::vector<Tile> dashboardOf(const Run& run, const Device& device)
{
    return mapped(vitals(), [&](const Vital& vital) {
        const auto curves = curvesOf(run, device, vital.experiment);
        Tile tile{vital.title, vital.experiment, !curves.empty(), leaderOf(run, curves, vital)};
        if (tile.series) {
            const auto& point = *headlineIn(run, *tile.series);
            tile.headline = formatValue(*point.value, tile.series->unit);
            tile.detail = oneLine(run.variantOf(*tile.series).title);
            if (const auto& experiment = run.experimentOf(*tile.series); point.x)
                tile.detail +=
                    formatted(", at {}{}", experiment.axis == Axis::Size ? "" : lowered(experiment.axisLabel) + " ",
                              formatX(experiment.axis, *point.x));
            addShare(tile, run, device, vital.bound, *point.value);
        } else {
            explainAbsence(tile, run, curves);
        }
        tile.warning = warningAbout(run, device, curves, tile, vital.bound);
        return tile;
    });
}

std::vector<Paragraph> leadingFindings(const Run& run, const Device& device)
{
    auto findings = troubleOf(run, device);
    if (run.status == RunStatus::Running)
        return findings;
    if (const auto upload = largeUploadFinding(run, device); !upload.empty())
        findings.push_back({upload});
    append(findings, deviceFindings(run, device));
    std::ranges::stable_partition(findings, &Paragraph::warning);
    return findings;
}

std::vector<Device> measuredDevices(const Run& run)
{
    auto devices = run.devices;
    std::erase_if(devices,
                  [&](const Device& device) { return !findBy(run.series, &Series::devices, Strings{device.id}); });
    return devices.empty() ? run.devices : devices;
}

Document briefOf(const Run& run)
{
    const auto devices = measuredDevices(run);
    const std::size_t mostFindings = devices.size() > 1 ? 4 : 10;
    Table facts{{},
                {{"Machine", run.host.name},
                 {"Processor", run.host.processor},
                 {"System", run.host.system},
                 {"Date", runLabel({.started = run.started})},
                 {"Preset", presetInfo(run.plan.preset).name}}};
    std::erase_if(facts.rows, [](const Strings& row) { return row.back().empty(); });
    Document document{facts};
    if (!run.comment.empty())
        document.push_back(Paragraph{run.comment});
    append(document, kernelsDocument(run));
    for (const auto& device : devices) {
        append(document,
               {Heading{2, devicesLabel(run, {device.id})},
                Paragraph{formatted("{} · {}, driver {}", deviceBrief(device), device.platform, device.driver)}});
        Table headlines{{"Headline", "Figure", "Of", "Against the limit", "Warning"}};
        for (const auto& tile : dashboardOf(run, device))
            if (tile.planned)
                headlines.rows.push_back({tile.title, tile.headline, tile.detail, tile.limit, tile.warning});
        if (!headlines.rows.empty())
            document.push_back(headlines);
        auto findings = leadingFindings(run, device);
        findings.resize(std::min(findings.size(), mostFindings));
        if (!findings.empty())
            document.push_back(Heading{3, "Findings"});
        document.insert(document.end(), findings.begin(), findings.end());
    }
    return document;
}

} // namespace clscope
