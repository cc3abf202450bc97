#include "analysis/like_passes.h"

#include <cmath>

namespace clscope {
namespace {

/// Hand-offs between processors that lie further apart take a third longer or more. Those within this are alike.
constexpr double likeHandOffs = 0.15;
/// Undisturbed passes differ by up to this much, for the clock rate does.
constexpr double likeLevels = 0.04;
/// So many of a run's passes must agree to make a floor.
constexpr double floorsShare = 0.4;
constexpr std::size_t leastPasses = 3;
/// No comparison turns on a difference of less than this.
constexpr double negligible = 0.02;

using RunOfASide = std::pair<bool, std::size_t>;

std::map<RunOfASide, Samples> byRun(const Passes& passes, double Pass::* part)
{
    std::map<RunOfASide, Samples> runs;
    for (const auto& pass : passes)
        runs[{pass.isNew, pass.run}].push_back(pass.*part);
    return runs;
}

Samples handOffsOf(const Passes& passes, bool isNew)
{
    Samples seconds;
    for (const auto& pass : passes)
        if (pass.isNew == isNew)
            seconds.push_back(pass.handOff);
    return seconds;
}

/// A run's lower quartile, for a pass or two may be lucky.
std::optional<double> floorOf(const Samples& levels)
{
    const double floor = quantile(levels, 0.25);
    const double least = std::max(floorsShare, leastPasses / static_cast<double>(levels.size()));
    return shareNear(levels, floor, likeLevels) >= least ? std::optional(floor) : std::nullopt;
}

/// Whether the slower side has been down on the other's floor, or the quicker one up on the other's in a third of
/// its passes.
bool areLevelsOfBoth(const std::map<RunOfASide, Samples>& runs, const std::array<double, 2>& floors)
{
    const double distance = std::abs(floors[1] - floors[0]);
    std::array<Samples, 2> shares;
    for (const auto& [run, levels] : runs)
        shares[run.first].push_back(shareNear(levels, floors[!run.first], std::min(likeLevels, nearALevel * distance)));
    const bool slower = floors[1] > floors[0];
    return distance > likeLevels && (median(shares[slower]) > 0 || median(shares[!slower]) >= 1.0 / 3);
}

/// A run keeps its quickest few, however slow they are.
void dropSlowHandOffs(Passes& passes, double slowest)
{
    auto runs = byRun(passes, &Pass::handOff);
    for (auto& [run, seconds] : runs)
        std::ranges::sort(seconds);
    std::erase_if(passes, [&](const Pass& pass) {
        const auto& own = runs[{pass.isNew, pass.run}];
        return pass.handOff > std::max(slowest, own[std::min(leastPasses, own.size()) - 1]);
    });
}

/// Whether runs that met both distances took as long at either, at every size.
bool ignoresDistance(const PassesBySize& sizes, double slowest)
{
    return std::ranges::all_of(sizes, [&](const auto& size) {
        std::map<RunOfASide, std::array<Samples, 2>> runs;
        for (const auto& pass : size.second)
            runs[{pass.isNew, pass.run}][pass.handOff > slowest].push_back(pass.level);
        Samples differences;
        for (const auto& [run, levels] : runs)
            if (!levels[0].empty() && !levels[1].empty())
                differences.push_back(std::abs(median(levels[1]) - median(levels[0])));
        return !differences.empty() && median(differences) < negligible;
    });
}

/// On some hosts a hand-off scatters widely at one distance. So a side lies further apart only as far as even its
/// quick ones are slower than the other's usual one.
std::optional<double> gapIn(const Passes& passes)
{
    const auto [before, after] = std::pair(handOffsOf(passes, false), handOffsOf(passes, true));
    if (before.empty() || after.empty())
        return {};
    return std::log(std::max(quantile(after, 0.25) / median(before), quantile(before, 0.25) / median(after)));
}

} // namespace

double shareNear(const Samples& levels, double level, double reach)
{
    return mean(mapped(levels, [&](double one) { return std::abs(one - level) <= reach ? 1.0 : 0.0; }));
}

std::optional<double> keepClosePasses(PassesBySize& sizes)
{
    double quick = INFINITY;
    for (const bool isNew : {false, true}) {
        Samples side;
        for (const auto& [x, passes] : sizes)
            append(side, handOffsOf(passes, isNew));
        std::ranges::sort(side);
        if (side.empty() || side.front() <= 0)
            return {};
        quick = std::min(quick, side[side.size() / 4]);
    }
    const double slowest = quick * std::exp(likeHandOffs);
    if (ignoresDistance(sizes, slowest))
        return 0;
    Samples gaps;
    for (auto& [x, passes] : sizes) {
        if (const auto gap = gapIn(passes))
            gaps.push_back(*gap);
        dropSlowHandOffs(passes, slowest);
    }
    return !gaps.empty() && median(gaps) > likeHandOffs ? median(gaps) : 0;
}

std::optional<Passes> passesOnTheFloor(const Passes& passes)
{
    const auto runs = byRun(passes, &Pass::level);
    std::map<RunOfASide, double> floors;
    std::array<Samples, 2> sides;
    std::array<int, 2> majority{};
    for (const auto& [run, levels] : runs) {
        if (const auto floor = floorOf(levels))
            sides[run.first].push_back(floors[run] = *floor);
        majority[run.first] += floors.contains(run) ? 1 : -1;
    }
    if (std::ranges::min(majority) <= 0 || areLevelsOfBoth(runs, {median(sides[0]), median(sides[1])}))
        return {};
    auto kept = passes;
    std::erase_if(kept, [&](const Pass& pass) {
        const auto floor = floors.find({pass.isNew, pass.run});
        return floor != floors.end() && std::abs(pass.level - floor->second) > likeLevels;
    });
    return kept;
}

} // namespace clscope
