#include "analysis/views.h"

#include "analysis/comparison.h"
#include "analysis/pairing.h"
#include "analysis/report.h"
#include "display/labels.h"
#include "model/formatted.h"

namespace clscope {

RunPtr runToAdviseFrom(const Runs& runs)
{
    const auto routesIn = [&](const RunPtr& run) {
        const auto& first = *runs.front();
        const auto isSame = [](const Device& a, const Device& b) { return isSameDevice(a, b) && a.driver == b.driver; };
        if (run != runs.front() &&
            (first.status == RunStatus::Running || !std::ranges::equal(run->devices, first.devices, isSame)))
            return std::size_t{0};
        return seriesInRole(*run, first.devices.empty() ? "" : run->devices.front().id, role::upload).size();
    };
    return runs.empty() ? nullptr : std::ranges::max(runs, {}, routesIn);
}

Document adviceView(const Run& run, const Question& question)
{
    if (run.status == RunStatus::Running)
        return {Paragraph{"The advice comes when the run ends."}};
    if (!run.plan.kernels.empty() && !findBy(run.catalogue, &ExperimentInfo::role, role::upload))
        return {
            Paragraph{"The run on show is of a kernel. Click a device on the left for advice from its last results."}};
    Document document{Paragraph{"From the run of " + runLabel({.started = run.started}) +
                                (run.title.empty() ? "." : ", " + oneLine(run.title) + ".")}};
    append(document, adviceOn(run, question));
    return document;
}

std::optional<OpenComparison> compareOpenRuns(const Runs& runs, int newRuns, const CompareOptions& options)
{
    if (runs.empty() || runs.front()->status == RunStatus::Running ||
        (runs.size() == 1 && runs.front()->devices.size() < 2))
        return {};
    const auto split =
        newRuns == 0 ? runs.end() : runs.begin() + std::clamp<std::ptrdiff_t>(std::ssize(runs) - 1, 1, newRuns);
    const Runs current(runs.begin(), split);
    const Runs base(split, runs.end());
    const auto labels = [](const Runs& side) {
        return join(mapped(side, [](const RunPtr& run) { return runLabel(*run); }));
    };
    OpenComparison open{compareRuns(base, current, options),
                        base.empty() ? formatted("Two devices of {}.", runs.size() == 1 ? "one run" : "the same runs")
                                     : "New: " + labels(current) + ". Base: " + labels(base) + "."};
    if (const auto& curves = open.comparison.curves;
        !curves.empty() && current.front()->devices.size() == 1 && !open.comparison.driversDiffer)
        open.sides =
            "Both sides have driver " + curves.front().run->deviceOf(*curves.front().series).driver + ". " + open.sides;
    return open;
}

std::string pointFacts(const Curve& curve, const Point& point)
{
    const auto& series = *curve.series;
    const auto place = point.x ? ", " + formatX(curve.run->experimentOf(series).axis, *point.x) : "";
    Strings facts{series.clock + " clock"};
    if (point.coldSeconds)
        facts.push_back("cold " + formatSeconds(*point.coldSeconds));
    for (const auto& [phase, seconds] : point.phases)
        facts.push_back(phase + " " + formatSeconds(seconds));
    for (const auto& [name, value] : point.metrics)
        facts.push_back(name.ends_with("_seconds") ? replaced(name, "_seconds", " ") + formatSeconds(value)
                                                   : replaced(name, "_", " ") + " " + formatNumber(value));
    const auto outcome = outcomeOf(series, point).substr(0, 400); // a reason may hold a whole build log
    return join({curve.label + place + ": " + outcome, join(facts, " · "), join(mapped(point.notes, &Note::text), " ")},
                "\n");
}

bool matchesSearch(const PropertyRow& row, std::string_view typed)
{
    const auto text = join({row.group, row.label, join(row.values, "\n"), row.name}, "\n");
    return lowered(text).find(lowered(trimmed(typed))) != std::string::npos;
}

} // namespace clscope
