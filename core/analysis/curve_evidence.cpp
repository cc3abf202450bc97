#include "analysis/curve_evidence.h"

#include "experiments/roles/roles.h"

#include <cmath>

namespace clscope {
namespace {

/// One size alone must change by this much.
constexpr double loneFactor = 1.5;
/// Any size must change by this much where each process has its own luck: with a CPU's caches, which go by physical
/// pages, or with an allocator.
constexpr double loneFactorOfAProcess = 2;

/// A mean of the logarithm of time per unit of work.
struct Level {
    double mean = 0;
    double spread = 0; ///< the variance of one observation
    double count = 0;
    double freedom = 0;
};

/// Each run is an observation if there are three. Otherwise each pass is, and drift between runs is allowed for apart.
Level levelOf(const Levels& levels)
{
    Samples runs;
    Samples passes;
    for (const auto& logs : levels) {
        append(passes, logs);
        runs.push_back(median(logs));
    }
    const auto& observations = runs.size() >= 3 ? runs : passes;
    if (observations.empty())
        return {};
    const auto count = static_cast<double>(observations.size());
    return {mean(runs), variance(observations), count, count - 1};
}

const Point* failureAt(const Repeats& repeats, X x, bool inAll)
{
    const Point* failure = nullptr;
    for (const auto& [run, series] : repeats)
        if (const auto* point = findBy(series->points, &Point::x, x); point && point->status == Status::Failed)
            failure = point;
        else if (inAll)
            return nullptr;
    return failure;
}

bool passesAt(const Repeats& repeats, X x)
{
    return !failureAt(repeats, x, false) && std::ranges::any_of(repeats, [&](const auto& repeat) {
        const auto* point = findBy(repeat.second->points, &Point::x, x);
        return point && point->status == Status::Ok;
    });
}

/// Why the point now fails, by itself or with a series that failed before it reached any point.
std::optional<std::string> breakageAt(const Repeats& current, X x)
{
    if (const auto* failure = failureAt(current, x, false))
        return failure->reason;
    const auto& series = *current.front().second;
    if (series.status == Status::Failed && !findBy(series.points, &Point::x, x) &&
        !findBy(series.points, &Point::status, Status::Ok))
        return series.reason;
    return {};
}

/// The spread of one observation, over all of a curve's points on both sides.
struct PooledSpread {
    double spread = 0;
    double freedom = 0;
};

PooledSpread pooledSpread(const LevelsBySize& sizes)
{
    PooledSpread pooled;
    for (const auto& [x, sides] : sizes)
        for (const auto& level : {levelOf(sides.first), levelOf(sides.second)}) {
            pooled.spread += level.spread * level.freedom;
            pooled.freedom += level.freedom;
        }
    pooled.spread /= std::max(1.0, pooled.freedom);
    return pooled;
}

std::optional<Evidence> evidenceFrom(const Level& before, const Level& after, const PooledSpread& pooled, bool mayDrift)
{
    if (before.count < 3 || after.count < 3)
        return {};
    // A few passes say little about their own spread, so a point borrows from the rest of its curve.
    const double own = before.freedom + after.freedom;
    const double borrowed = std::min(pooled.freedom - own, 2 * own);
    const double spread =
        (before.spread * before.freedom + after.spread * after.freedom + pooled.spread * borrowed) / (own + borrowed);
    // Passes seconds apart understate how far runs minutes apart can lie. What wavers within a run drifts between runs.
    return Evidence{.slowdown = after.mean - before.mean,
                    .error = spread * (1 / before.count + 1 / after.count),
                    .freedom = own + borrowed,
                    .drift = mayDrift ? 2 * std::max(spread, pooled.spread) : 0};
}

/// The least changes that matter, as logarithms of time.
struct Thresholds {
    double slower;
    double faster;
};

void judgePoint(PointChange& point, const Evidence& evidence, const Thresholds& least)
{
    const double change = evidence.slowdown;
    const double margin = evidence.margin(0.05);
    point.interval = {std::exp(-change - margin), std::exp(-change + margin)};
    if (change > least.slower && change > margin)
        point.change = Change::Slower;
    else if (-change > least.faster && -change > margin)
        point.change = Change::Faster;
    else if (change + margin < least.slower && margin - change < least.faster)
        point.change = Change::Same;
}

/// Where a small buffer lands differs from process to process, and with it the speed at that one size. So does the size
/// at which an allocator changes its ways, and the point then takes its neighbour's value.
bool mayBeLuck(const Weighed& weighed, std::size_t i, double direction, double least)
{
    const auto& [curve, points] = std::tie(weighed.curve, weighed.curve.points);
    const double change = -direction * std::log(*points[i].ratio);
    // On a CPU, memory is the C library's, and processors that lie apart share no cache.
    const bool onCpu = curve.run->deviceOf(*curve.series).properties.isCpu();
    const bool allocates = curve.run->experimentOf(*curve.series).role == role::setup;
    if (weighed.evidence[i]->drift > 0 && (onCpu || allocates) &&
        (change < std::log(loneFactorOfAProcess) || (onCpu && (allocates || weighed.levels.handOffGap > 0.0))))
        return true;
    // A CPU's largest size often lies at the edge of a cache, of which other guests take more or less for minutes.
    if (points.size() < 3 || (i + 1 == points.size() && !(onCpu && curve.run != curve.baseRun)))
        return false;
    bool joinsANeighbour = false;
    for (const auto other : {i - 1, i + 1})
        if (other < points.size() && points[other].ratio) {
            if (-direction * std::log(*points[other].ratio) > std::max(least, change / 2))
                return false;
            joinsANeighbour |= std::abs(std::log(*points[i].current / *points[other].current)) < change / 4;
        }
    return change < std::log(loneFactor) || joinsANeighbour;
}

/// What single points prove: each must clear the threshold with all of its widened interval.
Change verdictOn(const Weighed& weighed, const Thresholds& least, double risk)
{
    const auto has = [&](Change change) {
        return findBy(weighed.curve.points, &PointChange::change, change) != nullptr;
    };
    const auto moved = [&](double direction, double by) {
        for (std::size_t i = 0; i < weighed.evidence.size(); ++i)
            if (const auto& one = weighed.evidence[i];
                one && direction * one->slowdown - one->margin(risk) > by && !mayBeLuck(weighed, i, direction, by))
                return true;
        return false;
    };
    if (has(Change::Broken))
        return Change::Broken;
    if (moved(1, least.slower))
        return Change::Slower;
    if (has(Change::Mended))
        return Change::Mended;
    if (std::ranges::none_of(weighed.evidence, &std::optional<Evidence>::has_value))
        return has(Change::Unclear) ? Change::Unclear : Change::Same;
    return moved(-1, least.faster) ? Change::Faster : Change::Unclear;
}

} // namespace

double Evidence::margin(double risk) const
{
    return studentT(freedom, risk) * std::sqrt(error + drift);
}

Weighed weigh(const Repeats& base, const Repeats& current)
{
    const auto& [run, series] = current.front();
    const auto& [baseRun, baseSeries] = base.front();
    Weighed weighed{{run, series, devicesLabel(*baseRun, baseSeries->devices), devicesLabel(*run, series->devices)}};
    weighed.curve.baseRun = baseRun;
    weighed.curve.baseSeries = baseSeries;
    weighed.curve.repeats = {base, current};
    weighed.levels = correctedLevels(base, current);
    const auto& sizes = weighed.levels.sizes;
    const auto pooled = pooledSpread(sizes);

    for (const auto& [x, sides] : sizes) {
        const auto before = levelOf(sides.first);
        const auto after = levelOf(sides.second);
        // Passes that alternate within one run share its drift, and three runs a side show it in their own spread.
        const bool mayDrift = baseRun != run && (sides.first.size() < 3 || sides.second.size() < 3);
        PointChange point{.x = x};
        std::optional<Evidence> evidence;
        if (const auto breakage = breakageAt(current, x); breakage && passesAt(base, x)) {
            point = {.x = x, .change = Change::Broken, .reason = *breakage};
        } else if (passesAt(current, x) && failureAt(base, x, true)) {
            point.change = Change::Mended;
        } else if (before.count > 0 && after.count > 0) {
            point.base = valueOf(series->unit, 1, std::exp(before.mean));
            point.current = valueOf(series->unit, 1, std::exp(after.mean));
            point.ratio = std::exp(before.mean - after.mean);
            evidence = evidenceFrom(before, after, pooled, mayDrift);
        } else if (passesAt(base, x) && passesAt(current, x) && before.count == after.count) {
            point.change = Change::Same; // a check, or a no-op
        } else {
            continue;
        }
        weighed.curve.points.push_back(point);
        weighed.evidence.push_back(evidence);
    }
    return weighed;
}

CurveChange judge(Weighed weighed, double threshold, double pointRisk)
{
    auto& curve = weighed.curve;
    const Thresholds least{-std::log1p(-threshold), std::log1p(threshold)};
    for (std::size_t i = 0; i < curve.points.size(); ++i)
        if (weighed.evidence[i])
            judgePoint(curve.points[i], *weighed.evidence[i], least);
    curve.change = verdictOn(weighed, least, pointRisk);
    return curve;
}

} // namespace clscope
