#include "analysis/views.h"

#include "analysis/comparison.h"
#include "analysis/report.h"
#include "display/labels.h"

namespace clscope {

Document deviceIntroduction(const std::vector<Device>& devices)
{
    if (devices.empty())
        return {Heading{1, "CLScope"}, Paragraph{"Devices appear on the left as their drivers answer. Help ▸ Open "
                                                 "example shows the results of a real GPU."}};
    const Strings main{"CL_DEVICE_VENDOR",
                       "CL_DEVICE_VERSION",
                       "CL_DRIVER_VERSION",
                       "CL_DEVICE_MAX_COMPUTE_UNITS",
                       "CL_DEVICE_MAX_CLOCK_FREQUENCY",
                       "CL_DEVICE_GLOBAL_MEM_SIZE",
                       "CL_DEVICE_MAX_MEM_ALLOC_SIZE",
                       "CL_DEVICE_HOST_UNIFIED_MEMORY",
                       "CL_DEVICE_GLOBAL_MEM_CACHE_SIZE",
                       "CL_DEVICE_LOCAL_MEM_SIZE",
                       "CL_DEVICE_MAX_WORK_GROUP_SIZE",
                       "CL_DEVICE_SVM_CAPABILITIES",
                       "PCIE_LINK_SPEED",
                       "PCIE_LINK_WIDTH"};
    Table table;
    for (const auto& row : propertyRows({devices.front()}))
        if (contains(main, row.name))
            table.rows.push_back({row.label, row.values.front()});
    return {Heading{1, devices.front().name},
            Paragraph{deviceBrief(devices.front()) + " · " + devices.front().platform}, table,
            Paragraph{"Click Run to measure the ticked experiments. The Device tab has every property."}};
}

Document summaryView(const Runs& runs, const Question& question)
{
    Document document;
    for (const auto& run : runs) {
        if (!run->title.empty())
            document.push_back(Heading{1, run->title});
        if (!question.size)
            append(document, summaryOf(*run));
        if (run->status != RunStatus::Running)
            append(document, adviceOn(*run, question));
    }
    return document;
}

Document comparisonView(const Runs& runs, int newRuns, double thresholdPercent, bool everyPoint)
{
    if (runs.empty() || runs.front()->status == RunStatus::Running ||
        (runs.size() == 1 && runs.front()->devices.size() < 2))
        return {
            Heading{1, "Comparison"},
            Paragraph{"Select two or more finished runs in the history and click Open; the newest is held against the "
                      "others. "
                      "Or use File ▸ Add driver, tick both devices and click Run, so that their passes alternate."}};
    const auto split = runs.begin() + std::clamp<std::ptrdiff_t>(std::ssize(runs) - 1, 1, newRuns);
    const Runs current(runs.begin(), split);
    const Runs base(split, runs.end());
    auto document = comparisonDocument(compareRuns(base, current, {thresholdPercent}), everyPoint);
    const auto labels = [](const Runs& side) {
        return join(mapped(side, [](const RunPtr& run) { return runLabel(*run); }));
    };
    if (!base.empty())
        document.insert(document.begin() + 1, Paragraph{"New: " + labels(current) + ". Base: " + labels(base) + "."});
    return document;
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
