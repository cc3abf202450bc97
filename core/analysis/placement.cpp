#include "analysis/placement.h"

#include "analysis/like_passes.h"
#include "experiments/roles/roles.h"

#include <cmath>

namespace clscope {
namespace {

/// The system moves a misplaced thread within this many seconds, so a longer sample evens placement out.
constexpr double longestMisplaced = 0.01;
/// So many of one side's passes are no disturbance, even if the other side has none on their level.
constexpr double manyPasses = 0.2;

using BothSides = std::pair<Levels, Levels>;

std::vector<BothSides> measuredOnBoth(const LevelsBySize& levels)
{
    std::vector<BothSides> sizes;
    for (const auto& [x, sides] : levels)
        if (!sides.first.empty() && !sides.second.empty())
            sizes.push_back(sides);
    return sizes;
}

/// Of five passes or more, one alone is a disturbance, and no level.
double varianceOfLevels(Samples passes)
{
    if (const double centre = median(passes); passes.size() >= 5)
        passes.erase(std::ranges::max_element(passes, {}, [&](double pass) { return std::abs(pass - centre); }));
    return variance(passes);
}

/// Twice the spread of the side whose passes differ more, at the median size.
double betweenLevelsOf(const std::vector<BothSides>& sizes)
{
    return 2 * median(mapped(sizes, [](const BothSides& sides) {
               return std::sqrt(std::max(median(mapped(sides.first, varianceOfLevels)),
                                         median(mapped(sides.second, varianceOfLevels))));
           }));
}

/// In the median run. The more passes there are, the surer it is that one lies anywhere by chance.
double usualShareNear(const Levels& runs, double level, double reach)
{
    return median(mapped(runs, [&](const Samples& passes) { return shareNear(passes, level, reach); }));
}

/// At most of the sizes that carry the change. A real one moves every level, and so leads to where no pass has been.
bool onlyChangesLevels(const std::vector<BothSides>& sizes, double slowdown)
{
    int moved = 0;
    int seen = 0;
    for (const auto& [before, after] : sizes) {
        const auto [was, is] = std::pair(median(mapped(before, median)), median(mapped(after, median)));
        if (2 * (is - was) * slowdown < slowdown * slowdown)
            continue;
        const double reach = nearALevel * std::abs(is - was);
        const auto [fewer, more] = std::minmax({usualShareNear(before, is, reach), usualShareNear(after, was, reach)});
        ++moved;
        seen += fewer > 0 || more >= manyPasses;
    }
    return 2 * seen >= moved;
}

} // namespace

bool hadPinnedWorkers(const CurveChange& curve)
{
    const auto isPinned = [](const Point& point) { return point.metrics.contains(pinnedWorkersMetric); };
    return std::ranges::all_of(curve.repeats, [&](const Repeats& side) {
        return std::ranges::all_of(side,
                                   [&](const auto& one) { return std::ranges::any_of(one.second->points, isPinned); });
    });
}

bool isControl(const CurveChange& curve)
{
    return curve.series->experiment == firstInRole(role::setup) &&
           contains(curve.run->variantOf(*curve.series).traits, trait::baseline);
}

std::optional<Placement> placementOf(const Weighed& weighed, double slowdown)
{
    const auto& curve = weighed.curve;
    const auto& [base, current] = curve.repeats;
    if (!curve.baseRun->deviceOf(*curve.baseSeries).properties.isCpu())
        return {};
    const auto isBrief = [](const Point& point) { return typicalSeconds(point).value_or(INFINITY) < longestMisplaced; };
    const auto sizes = measuredOnBoth(weighed.levels.sizes);
    Placement placement{.handsOff = (!hadPinnedWorkers(curve) || curve.series->clock == timed_by::host) &&
                                    !isControl(curve) && std::ranges::any_of(curve.series->points, isBrief),
                        .onlyChangesLevels = onlyChangesLevels(sizes, slowdown)};
    // Processors that lie apart share no cache, which a pinned kernel may feel too. Only all its passes show that.
    if (weighed.levels.handOffGap > 0.0 && (placement.handsOff || hadPinnedWorkers(curve)))
        placement.betweenLevels = betweenLevelsOf(measuredOnBoth(measuredLevels(base, current)));
    else if (placement.handsOff)
        placement.betweenLevels = betweenLevelsOf(sizes);
    if (placement.handsOff)
        placement.betweenAllLevels =
            std::max(placement.betweenLevels, betweenLevelsOf(measuredOnBoth(weighed.levels.withAllLevels)));
    return placement;
}

} // namespace clscope
