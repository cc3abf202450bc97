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

Configurations rivalsOfTimeline(const Run& run, const Series& timeline)
{
    Configurations rivals;
    for (const auto& kernel : run.plan.kernels)
        if (madeFrom(timeline, kernel))
            rivals = configurationsOf(run, kernel);
    std::erase_if(rivals, [&](const Series* one) { return one->devices != timeline.devices; });
    return rivals;
}

} // namespace

void addKernel(Job& job, const Run& run, const Series& series, const KernelSetup& kernel)
{
    job.kernel = kernel;
    if (hasFixedSize(kernel))
        job.sizes.clear();
    const bool isTimeline = run.experimentOf(series).role == role::timeline;
    const auto winner = isTimeline ? winnerOf(rivalsOfTimeline(run, series)) : std::nullopt;
    for (const auto& point : series.points) {
        auto& references = job.references[std::to_string(point.x.value_or(0))];
        if (const auto* its = winner ? findBy(winner->series->points, &Point::x, point.x) : nullptr;
            its && its->status == Status::Ok)
            references = winner->series->variant;
        else if (isTimeline)
            references = referenceAt(run, series, kernel, point.x);
        else if (kernel.expected.empty() && kernel.reference.empty())
            references = join(witnessesAt(rivalsOf(run, series), point.x), " ");
    }
}

void followTheWinner(const Run& run, Series& timeline)
{
    if (const auto field = fieldOf(rivalsOfTimeline(run, timeline)); !field.empty())
        std::erase_if(timeline.points,
                      [&](const Point& point) { return !findBy(field.front().series->points, &Point::x, point.x); });
}

X sizeOfWideTie(const Run& run, const Series& series)
{
    const auto agreement = agreementOf(rivalsOf(run, series));
    const auto leaders =
        agreement.size() > 1 || agreement.front().empty() ? Contenders() : leadersOf(agreement.front());
    return areFarApart(leaders) && findBy(leaders, &Contender::series, &series) ? leaders.front().point->x : X();
}

} // namespace clscope
