#include "kernel/answers/ranking.h"

#include <cmath>
#include <span>

namespace clscope {
namespace {

/// Between runs, where memory lies and how warm the device is move times by this much, which no pass of one run shows.
constexpr double unseenDrift = 0.03;
constexpr double clearlySlower = 1.5;
constexpr double beyondAnyNoise = 3;
/// So few configurations are all measured to the end.
constexpr std::size_t smallField = 8;

std::map<X, Contenders> fieldsBySize(const Configurations& configurations)
{
    std::map<X, Contenders> fields;
    for (const auto* series : configurations)
        for (const auto& point : series->points)
            if (series->status == Status::Ok && point.x && typicalSeconds(point))
                fields[point.x].push_back({series, &point});
    return fields;
}

Contenders fastestFirst(const Contenders& field)
{
    std::multimap<double, Contender> byTime;
    for (const auto& one : field)
        byTime.emplace(one.seconds(), one);
    return mapped(byTime, [](const auto& entry) { return entry.second; });
}

bool wasOutpaced(const Contender& one)
{
    return hasNote(one.series->notes, note::outpaced);
}

double scatterOf(const Contender& one)
{
    return variance(mapped(one.point->seconds, [](const Samples& pass) { return std::log(median(pass)); }));
}

} // namespace

double Contender::group() const
{
    return point->metrics.contains(outputGroupMetric) ? point->metrics.at(outputGroupMetric) : 0;
}

bool wasEverWrong(const Series& configuration)
{
    return configuration.status == Status::Failed || std::ranges::any_of(configuration.points, [](const Point& point) {
               return hasNote(point.notes, note::unsuited);
           });
}

Configurations configurationsOf(const Run& run, const KernelSetup& kernel)
{
    const auto id = kernelExperimentId(kernel);
    Configurations found;
    for (const auto& series : run.series)
        if (series.experiment == id)
            found.push_back(&series);
    return found;
}

Configurations rivalsOf(const Run& run, const Series& series)
{
    Configurations rivals;
    for (const auto& other : run.series)
        if (other.experiment == series.experiment && other.devices == series.devices)
            rivals.push_back(&other);
    return rivals;
}

Contenders fieldOf(const Configurations& configurations)
{
    auto finalists = configurations;
    std::erase_if(finalists,
                  [](const Series* one) { return hasNote(one->notes, note::eliminated) || wasEverWrong(*one); });
    const auto working = static_cast<std::size_t>(std::ranges::count(finalists, Status::Ok, &Series::status));
    Contenders largest;
    for (const auto& [x, field] : fieldsBySize(finalists))
        if (field.size() >= largest.size() || 2 * field.size() > working)
            largest = field;
    largest = fastestFirst(largest);
    if (std::ranges::count_if(largest, std::not_fn(wasOutpaced)) > 1) // a baseline is never outpaced, however slow
        std::ranges::stable_partition(largest, std::not_fn(wasOutpaced));
    return largest;
}

std::vector<Contenders> agreementOf(const Configurations& configurations)
{
    std::vector<Contenders> agreement{fieldOf(configurations)};
    for (const auto& [x, field] : fieldsBySize(configurations)) {
        std::map<double, Contenders> groups;
        for (const auto& one : fastestFirst(field))
            groups[one.group()].push_back(one);
        if (groups.size() >= std::max<std::size_t>(2, agreement.size()))
            agreement = mapped(groups, [](const auto& entry) { return entry.second; });
    }
    return agreement;
}

Contenders leadersOf(const Contenders& field)
{
    // Three passes say little about one configuration's noise, but all of them together say much about the machine's.
    double pooled = 0;
    double freedom = 0;
    for (const auto& one : field) {
        const auto own = static_cast<double>(one.point->seconds.size()) - 1;
        pooled += own * scatterOf(one);
        freedom += own;
    }
    if (freedom == 0) { // one pass shows no noise, but no noise is that large
        auto near = field;
        std::erase_if(near,
                      [&](const Contender& one) { return one.seconds() > beyondAnyNoise * field.front().seconds(); });
        return near;
    }
    const auto doubt = [&](const Contender& one) {
        return std::max(pooled / freedom, scatterOf(one)) / static_cast<double>(one.point->seconds.size());
    };
    // The lead must outlast the noise of this run and of the next, hence twice the variance.
    const double t = studentT(freedom);
    Contenders leaders;
    for (const auto& one : field)
        if (wasOutpaced(one) <= wasOutpaced(field.front()) &&
            std::log(one.seconds() / field.front().seconds()) <=
                unseenDrift + t * std::sqrt(2 * (doubt(one) + doubt(field.front()))))
            leaders.push_back(one);
    return leaders;
}

bool areFarApart(const Contenders& leaders)
{
    return !leaders.empty() && leaders.back().seconds() > clearlySlower * leaders.front().seconds();
}

bool isLastSurvivor(const Configurations& configurations)
{
    return fieldOf(configurations).size() == 1 &&
           std::ranges::count(configurations, Status::Failed, &Series::status) >= 3;
}

std::optional<Contender> winnerOf(const Configurations& configurations)
{
    const auto agreement = agreementOf(configurations);
    if (agreement.size() > 1 || agreement.front().empty() || isLastSurvivor(configurations))
        return {};
    return agreement.front().front();
}

std::optional<Gap> narrowestElimination(const Configurations& configurations)
{
    std::optional<Gap> narrowest;
    for (const auto& [x, field] : fieldsBySize(configurations)) {
        auto ranked = fastestFirst(field);
        std::erase_if(ranked, [](const Contender& one) { return wasEverWrong(*one.series); });
        for (const auto& one : ranked)
            if (hasNote(one.series->notes, note::eliminated) && one.point == &one.series->points.back()) {
                const double ratio = one.seconds() / findBy(ranked, &Contender::group, one.group())->seconds();
                if (!narrowest || ratio < narrowest->ratio)
                    narrowest = {x, ratio};
                break;
            }
    }
    return narrowest;
}

bool isOutpaced(const Run& run, const Series& series, int passes)
{
    auto field = fieldOf(rivalsOf(run, series));
    const auto* own = findBy(field, &Contender::series, &series);
    if (!own || field.size() <= smallField || contains(run.variantOf(series).traits, trait::baseline))
        return false;
    // Only against those that agree with it, for a wrong kernel may be very fast; and only over the same passes, for
    // the machine may have slowed since the others had their last.
    const auto soFar = [&](const Contender& one) {
        return median(mapped(std::span(one.point->seconds).first(static_cast<std::size_t>(passes)), median));
    };
    if (std::ssize(own->point->seconds) < passes)
        return false;
    Samples faster;
    for (const auto& one : field)
        if (one.group() == own->group() && std::ssize(one.point->seconds) >= passes && soFar(one) < soFar(*own))
            faster.push_back(soFar(one));
    return !faster.empty() &&
           (soFar(*own) > clearlySlower * std::ranges::min(faster) || faster.size() >= (passes < 2 ? 16 : 8));
}

} // namespace clscope
