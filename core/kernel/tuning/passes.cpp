#include "kernel/tuning/passes.h"

#include "kernel/answers/ranking.h"
#include "kernel/setup/arguments.h"
#include "model/selection.h"

namespace clscope {
namespace {

/// The first configuration to have given each output.
Strings witnessesAt(const Configurations& rivals, X x)
{
    std::map<double, std::string> first;
    for (const auto* rival : rivals)
        if (const auto* point = findBy(rival->points, &Point::x, x); point && point->status == Status::Ok)
            first.emplace(Contender{rival, point}.group(), rival->variant);
    return mapped(first, [](const auto& entry) { return entry.second; });
}

} // namespace

void addKernel(Job& job, const Run& run, const Series& series, const KernelSetup& kernel)
{
    job.kernel = kernel;
    if (hasFixedSize(kernel))
        job.sizes.clear();
    for (const auto& point : series.points) {
        auto& references = job.references[std::to_string(point.x.value_or(0))];
        if (run.experimentOf(series).role == role::timeline)
            references = referenceAt(run, series, kernel, point.x);
        else if (kernel.expected.empty() && kernel.reference.empty())
            references = join(witnessesAt(rivalsOf(run, series), point.x), " ");
    }
}

std::vector<std::size_t> chooseKernelUnit(Run& run, const std::string& experiment)
{
    std::vector<std::size_t> places;
    bool measured = false;
    bool counted = false;
    for (std::size_t i = 0; i < run.series.size(); ++i) {
        const auto& points = run.series[i].points;
        if (run.series[i].experiment != experiment)
            continue;
        places.push_back(i);
        const auto last = std::ranges::find(points.rbegin(), points.rend(), Status::Ok, &Point::status);
        measured |= last != points.rend();
        counted |= last != points.rend() && last->metrics.contains(trafficMetric);
    }
    auto& info = *findBy(run.catalogue, &ExperimentInfo::id, experiment);
    if (!measured || isRate(info.unit) == counted)
        return {};
    info.unit = counted ? "GB/s" : "ms";
    for (auto& variant : info.variants)
        variant.unit = info.unit;
    for (const auto place : places) {
        auto& series = run.series[place];
        series.unit = info.unit;
        for (auto& point : series.points) {
            point.work = counted && point.metrics.contains(trafficMetric) ? point.metrics.at(trafficMetric) : 1;
            summarise(series, point);
        }
    }
    return places;
}

} // namespace clscope
