#include "analysis/levels.h"

#include "analysis/like_passes.h"

#include <cmath>

namespace clscope {
namespace {

/// A busy sibling thread does all of its harm once it adds this much to the crowding.
constexpr double fullyShared = 0.3;
/// Ordinary code then takes about a quarter longer.
constexpr double costOfSharing = 0.25;
/// Drags must differ this much, as a sum of squares, for half of their seeming effect to be believed.
constexpr double halfBelieved = 0.03;
/// A pass that lies further from its side's median was disturbed by something else.
constexpr double furthest = 0.4;
/// Of the processors. An idle machine's own services take a few percent.
constexpr double leastOtherWork = 0.1;

Samples ofEachPass(const Point& point, const char* metric)
{
    const auto found = point.passMetrics.find(metric);
    return found != point.passMetrics.end() && found->second.size() == point.seconds.size()
               ? found->second
               : Samples(point.seconds.size());
}

/// Beside other work they tell nothing of the distance, for a busy processor need not be woken.
Samples idleHandOffsOf(const Point& point)
{
    const auto otherWork = point.metrics.find(otherWorkMetric);
    return otherWork != point.metrics.end() && otherWork->second > leastOtherWork ? Samples(point.seconds.size())
                                                                                  : ofEachPass(point, handOffMetric);
}

void collect(Passes& passes, const Repeats& repeats, X x, bool isNew)
{
    std::size_t runs = 0;
    for (const auto& [run, series] : repeats)
        if (const auto* point = findBy(series->points, &Point::x, x);
            point && point->value && !point->seconds.empty()) {
            const auto crowding = ofEachPass(*point, crowdingMetric);
            const auto chain = ofEachPass(*point, chainMetric);
            const auto handOff = idleHandOffsOf(*point);
            for (std::size_t i = 0; i < point->seconds.size(); ++i)
                passes.push_back({isNew, runs, std::log(median(point->seconds[i]) / point->work), crowding[i], chain[i],
                                  handOff[i]});
            ++runs;
        }
}

PassesBySize passesOf(const Repeats& base, const Repeats& current)
{
    PassesBySize sizes;
    for (const auto& repeat : base)
        for (const auto& point : repeat.second->points)
            if (const auto [size, isFirst] = sizes.try_emplace(point.x); isFirst) {
                collect(size->second, base, point.x, false);
                collect(size->second, current, point.x, true);
            }
    return sizes;
}

LevelsBySize levelsOf(const PassesBySize& sizes)
{
    LevelsBySize levels;
    for (const auto& [x, passes] : sizes) {
        auto& [before, after] = levels[x];
        for (const auto& pass : passes) {
            auto& runs = pass.isNew ? after : before;
            runs.resize(pass.run + 1);
            runs.back().push_back(pass.level);
        }
    }
    return levels;
}

/// False unless every pass has its core's state. The least crowded pass is taken to have had the core to itself.
bool findDrags(PassesBySize& sizes)
{
    double alone = INFINITY;
    for (const auto& [x, passes] : sizes)
        for (const auto& pass : passes) {
            if (pass.crowding <= 0 || pass.chainSeconds <= 0)
                return false;
            alone = std::min(alone, pass.crowding);
        }
    for (auto& [x, passes] : sizes)
        for (auto& pass : passes)
            pass.drag =
                std::log(pass.chainSeconds) + costOfSharing * std::min(1.0, (pass.crowding / alone - 1) / fullyShared);
    return true;
}

/// Of levels on drags.
struct Regression {
    double products = 0;
    double squares = halfBelieved;

    double slope() const { return std::max(0.0, products / squares); }
};

/// Each side is held against itself alone, so that no change between the sides can pass for the core's doing.
Regression regressionOf(const Passes& passes, const Pass* leftOut = nullptr)
{
    Regression sums;
    for (const bool isNew : {false, true}) {
        Samples drags, levels;
        for (const auto& pass : passes)
            if (pass.isNew == isNew && &pass != leftOut) {
                drags.push_back(pass.drag);
                levels.push_back(pass.level);
            }
        if (drags.empty())
            continue;
        const auto [usualDrag, usualLevel] = std::pair(mean(drags), median(levels));
        for (std::size_t i = 0; i < drags.size(); ++i) {
            sums.products += (drags[i] - usualDrag) * std::clamp(levels[i] - usualLevel, -furthest, furthest);
            sums.squares += std::pow(drags[i] - usualDrag, 2);
        }
    }
    return sums;
}

/// On a floor the clock rate is what is left, and it differs too little within a run to learn from. Arithmetic follows
/// it wholly and the memory not at all, so half is taken out.
Passes correctedForTheClock(Passes passes)
{
    const auto slownessOf = [](const Pass& pass) { return std::log(pass.chainSeconds); };
    const double usual = mean(mapped(passes, slownessOf));
    for (auto& pass : passes)
        pass.level -= (slownessOf(pass) - usual) / 2;
    return passes;
}

/// No pass has a say in its own correction, which would make the passes seem steadier than they are.
Passes corrected(const Passes& passes)
{
    const double usualDrag = mean(mapped(passes, &Pass::drag));
    return mapped(passes, [&](const Pass& measured) {
        auto pass = measured;
        pass.level -= regressionOf(passes, &measured).slope() * (pass.drag - usualDrag);
        return pass;
    });
}

} // namespace

bool isSameHost(const Repeats::value_type& one, const Repeats::value_type& other)
{
    return one.first->deviceOf(*one.second).host == other.first->deviceOf(*other.second).host &&
           one.first->host.name == other.first->host.name;
}

LevelsBySize measuredLevels(const Repeats& base, const Repeats& current)
{
    return levelsOf(passesOf(base, current));
}

CorrectedLevels correctedLevels(const Repeats& base, const Repeats& current)
{
    auto sizes = passesOf(base, current);
    const auto isOfTheHost = [&](const auto& repeat) {
        return isSameHost(repeat, base.front()) && repeat.first->host.processor == base.front().first->host.processor;
    };
    if (!std::ranges::all_of(base, isOfTheHost) || !std::ranges::all_of(current, isOfTheHost) || !findDrags(sizes)) {
        const auto measured = levelsOf(sizes);
        return {measured, measured, measured};
    }
    auto uncorrected = sizes;
    const auto gap = keepClosePasses(sizes);
    auto withAllLevels = sizes;
    Samples unlearned;
    for (auto& [x, passes] : sizes) {
        if (passes.empty())
            continue;
        withAllLevels[x] = corrected(passes);
        const auto floor = gap ? passesOnTheFloor(uncorrected[x]) : std::nullopt;
        if (floor) {
            uncorrected[x] = *floor;
            passes = correctedForTheClock(*floor);
        }
        unlearned.push_back(halfBelieved / regressionOf(passes).squares);
        passes = floor ? corrected(passes) : withAllLevels[x];
    }
    return {levelsOf(sizes), levelsOf(uncorrected), levelsOf(withAllLevels), unlearned.empty() ? 1 : median(unlearned),
            gap};
}

} // namespace clscope
