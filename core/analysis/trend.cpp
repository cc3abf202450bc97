#include "analysis/trend.h"

#include "analysis/pairing.h"
#include "model/formatted.h"

namespace clscope {
namespace {

template <class Curves>
auto* curveNamed(Curves& curves, const std::string& experiment, const std::string& variant)
{
    return findBy(
        curves, [](const Series& one) { return std::tie(one.experiment, one.variant); }, std::tie(experiment, variant));
}

std::string driverChange(const Device& before, const Device& after)
{
    if (before.driver != after.driver)
        return oneLine(formatted("Driver {} → {}", before.driver, after.driver));
    return before.address.library == after.address.library ? "" : oneLine("Driver from " + after.address.library);
}

std::string methodChange(const Series& before, const Series& after)
{
    const bool timed = before.status == Status::Ok && after.status == Status::Ok;
    return before.method != after.method           ? "Another method"
           : before.parameters != after.parameters ? "Other settings"
           : timed && before.clock != after.clock  ? "Another clock"
                                                   : "";
}

} // namespace

RunPtr digestFor(const Run& run, const Device& device)
{
    const auto* found =
        findBy(run.devices, [&](const Device& one) { return isSameDeviceAndDriver(one, device); }, true);
    if (!found)
        found = findBy(run.devices, [&](const Device& one) { return isSameDevice(one, device); }, true);
    if (!found)
        return {};
    auto digest = std::make_shared<Run>(Run{.id = run.id,
                                            .status = run.status,
                                            .title = run.title,
                                            .started = run.started,
                                            .devices = {*found},
                                            .catalogue = run.catalogue});
    digest->devices.front().properties.clear();
    for (const auto& series : run.series) {
        if (series.devices != Strings{found->id} || series.unit.empty())
            continue;
        auto& kept = digest->series.emplace_back(series);
        for (auto& point : kept.points)
            point = {.x = point.x,
                     .status = point.status,
                     .reason = point.reason,
                     .value = point.value,
                     .low = point.low,
                     .high = point.high,
                     .work = point.work,
                     .seconds = isUnsteady(point) ? point.seconds : std::vector<Samples>()};
    }
    return digest;
}

Run trendChoices(const Runs& digests)
{
    Run all;
    for (const auto& run : digests)
        for (const auto& series : run->series)
            for (const auto& point : series.points) {
                if (!point.value)
                    continue;
                auto* known = curveNamed(all.series, series.experiment, series.variant);
                if (!known) {
                    known = &all.series.emplace_back(
                        Series{.experiment = series.experiment, .variant = series.variant, .unit = series.unit});
                    auto* experiment = findBy(all.catalogue, &ExperimentInfo::id, series.experiment);
                    if (!experiment)
                        all.catalogue.push_back(run->experimentOf(series));
                    else if (!findBy(experiment->variants, &VariantInfo::name, series.variant))
                        experiment->variants.push_back(run->variantOf(series));
                }
                // A place's `work` counts the runs that have it.
                if (auto* place = findBy(known->points, &Point::x, point.x))
                    ++place->work;
                else
                    known->points.push_back(point);
            }
    for (auto& series : all.series)
        std::ranges::sort(series.points, {}, &Point::x);
    return all;
}

X usualPlace(const Run& choices, const Series& series)
{
    auto common = series;
    const double most = std::ranges::max(series.points, {}, &Point::work).work;
    std::erase_if(common.points, [&](const Point& point) { return point.work < most; });
    return headlineOf(choices.experimentOf(series), common)->x;
}

Trend trendOf(Runs digests, const TrendChoice& choice)
{
    std::ranges::sort(digests, {}, [](const RunPtr& run) { return std::tie(run->started, run->id); });
    Trend trend;
    for (const auto& run : digests)
        if (const auto* series = curveNamed(run->series, choice.experiment, choice.variant);
            series && series->status == Status::Ok)
            trend.unit = series->unit;
    const Series* before = nullptr;
    for (const auto& run : digests) {
        const auto* series = curveNamed(run->series, choice.experiment, choice.variant);
        const auto* point = series ? findBy(series->points, &Point::x, choice.x) : nullptr;
        if (!point ||
            (point->value ? !trend.unit.empty() && series->unit != trend.unit : point->status != Status::Failed))
            continue;
        TrendPoint next{run, Figure().readingOf({run, series}, *point), oneLine(outcomeOf(*series, *point))};
        if (before) {
            Strings changes{driverChange(trend.points.back().run->devices.front(), run->devices.front()),
                            methodChange(*before, *series)};
            next.unlike = !changes.back().empty();
            std::erase(changes, "");
            next.change = join(changes, ". ");
        }
        trend.points.push_back(next);
        before = series;
    }
    return trend;
}

std::string describe(const TrendPoint& point)
{
    const auto& run = *point.run;
    return formatted("{}{}: {}.{}", runLabel({.started = run.started}),
                     run.title.empty() ? "" : ", " + oneLine(run.title), point.outcome,
                     point.change.empty() ? "" : " " + point.change + ".");
}

} // namespace clscope
