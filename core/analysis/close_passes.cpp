#include "analysis/close_passes.h"

#include <cmath>

namespace clscope {
namespace {

/// Hand-offs between processors that lie further apart take a third longer or more. Those within this are alike.
constexpr double likeHandOffs = 0.15;
constexpr std::size_t leastPasses = 3;
/// No comparison turns on a difference of less than this.
constexpr double negligible = 0.02;

Samples handOffsOf(const Passes& passes, bool isNew)
{
    Samples seconds;
    for (const auto& pass : passes)
        if (pass.isNew == isNew)
            seconds.push_back(pass.handOff);
    return seconds;
}

/// A run keeps its quickest few, however slow they are.
void dropSlowHandOffs(Passes& passes, double slowest)
{
    std::map<std::pair<bool, std::size_t>, Samples> runs;
    for (const auto& pass : passes)
        runs[{pass.isNew, pass.run}].push_back(pass.handOff);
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
        std::map<std::pair<bool, std::size_t>, std::array<Samples, 2>> runs;
        for (const auto& pass : size.second)
            runs[{pass.isNew, pass.run}][pass.handOff > slowest].push_back(pass.level);
        Samples differences;
        for (const auto& [run, levels] : runs)
            if (!levels[0].empty() && !levels[1].empty())
                differences.push_back(std::abs(median(levels[1]) - median(levels[0])));
        return !differences.empty() && median(differences) < negligible;
    });
}

} // namespace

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
    if (ignoresDistance(sizes, quick * std::exp(likeHandOffs)))
        return 0;
    Samples gaps;
    for (auto& [x, passes] : sizes) {
        dropSlowHandOffs(passes, quick * std::exp(likeHandOffs));
        const auto [before, after] = std::pair(handOffsOf(passes, false), handOffsOf(passes, true));
        if (!before.empty() && !after.empty())
            gaps.push_back(std::abs(std::log(median(after) / median(before))));
    }
    return !gaps.empty() && median(gaps) > likeHandOffs ? median(gaps) : 0;
}

} // namespace clscope
