#include "analysis/curve_shift.h"

#include "analysis/pairing.h"

#include <cmath>

namespace clscope {
namespace {

/// The risk, on both sides, that goes with `sureErrors`.
constexpr double sureRisk = 0.0005;
constexpr std::size_t leastIdleShifts = 3;
constexpr double samePace = 0.1;

using Variance = double (*)(const Samples&);
using Sizes = std::vector<std::pair<Levels, Levels>>;

Sizes sharedSizes(const Repeats& base, const LevelsBySize& levels)
{
    Sizes sizes;
    for (const auto& [x, sides] : levels)
        if (findBy(base.front().second->points, &Point::x, x) && !sides.first.empty() && !sides.second.empty())
            sizes.push_back(sides);
    return sizes;
}

Samples slowdownsAt(const Sizes& sizes)
{
    return mapped(sizes, [](const auto& sides) {
        return median(mapped(sides.second, median)) - median(mapped(sides.first, median));
    });
}

/// A disturbed pass hardly moves a median, so of five or more it counts as no further out than noise would put it.
double undisturbedVariance(const Samples& passes)
{
    if (passes.size() < 5)
        return variance(passes);
    const double centre = median(passes);
    const double reach = 3 * std::sqrt(robustVariance(passes));
    return variance(mapped(passes, [&](double pass) { return std::clamp(pass, centre - reach, centre + reach); }));
}

/// One run of each side, at one size.
struct Match {
    const Samples& before;
    const Samples& after;

    Match(const std::pair<Levels, Levels>& sides, std::size_t run)
        : before(sides.first[run % sides.first.size()]), after(sides.second[run % sides.second.size()])
    {
    }
    std::size_t passes() const { return std::min(before.size(), after.size()); }

    // Both are of the difference between two passes.
    double unpairedVariance(Variance of) const { return of(before) + of(after); }
    /// What every run does in the same pass, such as a slow first one, is no noise; but it takes some passes to tell
    /// that from luck.
    double pairedVariance(Variance of) const
    {
        Samples differences(passes());
        for (std::size_t pass = 0; pass < passes(); ++pass)
            differences[pass] = after[pass] - before[pass];
        return passes() > 3 ? of(differences) : unpairedVariance(of);
    }
};

/// How the whole curve of one side wavers over the passes that all its sizes have.
double levelVariance(const std::vector<Samples>& sizes)
{
    Samples levels(std::ranges::min(mapped(sizes, &Samples::size)));
    for (std::size_t pass = 0; pass < levels.size(); ++pass)
        levels[pass] = median(mapped(sizes, [&](const Samples& one) { return one[pass] - median(one); }));
    return undisturbedVariance(levels);
}

/// The median slowdown over the sizes, from each pair of passes alone.
Samples slowdownsByPass(const std::vector<Match>& sizes)
{
    Samples slowdowns(std::ranges::min(mapped(sizes, &Match::passes)));
    for (std::size_t pass = 0; pass < slowdowns.size(); ++pass)
        slowdowns[pass] = median(mapped(sizes, [&](const Match& one) { return one.after[pass] - one.before[pass]; }));
    return slowdowns;
}

/// Takes the largest of three estimates, since any one of them may be small by luck: by the whole curve's passes, by
/// each size's, and by how the sizes disagree. Passes are paired only where that helps.
void learnFromPasses(Shift& shift, Sizes sizes, std::size_t runs, bool sameRun, double runShare)
{
    std::erase_if(sizes, [](const auto& sides) { return Match(sides, 0).passes() < 3; });
    if (sizes.empty())
        return;
    Samples ofASize, undisturbed, paired, unpaired, shares;
    for (std::size_t run = runs; run-- > 0;) {
        const auto matches = mapped(sizes, [&](const auto& sides) { return Match(sides, run); });
        shift.byPass = slowdownsByPass(matches);
        const auto usual = [&](auto method, Variance of) {
            return median(mapped(matches, [&](const Match& one) { return (one.*method)(of); }));
        };
        const auto ofLevel = [&](auto side) { return levelVariance(mapped(matches, side)); };
        ofASize.push_back(usual(&Match::pairedVariance, variance));
        undisturbed.push_back(usual(&Match::pairedVariance, undisturbedVariance));
        paired.push_back(
            std::max(undisturbedVariance(shift.byPass), varianceOfMedian(undisturbed.back(), sizes.size())));
        unpaired.push_back(std::max(
            ofLevel([](const Match& one) { return one.before; }) + ofLevel([](const Match& one) { return one.after; }),
            varianceOfMedian(usual(&Match::unpairedVariance, undisturbedVariance), sizes.size())));
        for (const auto& one : matches)
            for (const auto count : {one.before.size(), one.after.size()}) {
                // More passes do less against drift between runs than against noise within one.
                const auto passes = static_cast<double>(count);
                shares.push_back((sameRun ? 1 : std::sqrt(std::clamp(passes / 3, 1.0, 3.0))) / passes);
            }
    }
    shift.passShare = 1.5 * runShare * mean(shares);
    shift.freedom = static_cast<double>(2 * (shift.byPass.size() - 1) * sizes.size()) / runShare;
    shift.passSpread = std::sqrt(median(ofASize) / 2);
    shift.undisturbedSpread = std::sqrt(median(undisturbed) / 2);
    // Where passes have two levels, the sides' medians can lie further apart than their pairs do.
    const double beyondPairs = runs > 1 ? 0 : std::pow(shift.slowdown - median(shift.byPass), 2);
    shift.error = std::max(std::min(shift.passShare * median(paired) + beyondPairs, shift.passShare * median(unpaired)),
                           varianceOfMedian(robustVariance(slowdownsAt(sizes)), sizes.size()));
}

std::shared_ptr<const Shift> shiftWithin(Shift shift, const Sizes& part, bool sameRun, double runShare)
{
    shift.slowdown = median(slowdownsAt(part));
    learnFromPasses(shift, part, 1, sameRun, runShare);
    shift.error *= 4; // for a few sizes may agree by luck
    return std::make_shared<Shift>(std::move(shift));
}

/// The host's state may blur the small sizes of a curve whose large ones are sharp. And a driver takes another path
/// from some size on, and may have got slower on just that one. Of only two sizes, one that changed would pass for
/// their disagreement.
void addParts(Shift& shift, Sizes sizes, bool sameRun, double runShare)
{
    std::erase_if(sizes, [](const auto& sides) { return Match(sides, 0).passes() < 3; });
    if (shift.isRepeated)
        return;
    if (sizes.size() == 2)
        shift.ofFewSizes =
            mapped(sizes, [&](const auto& size) { return shiftWithin(shift, {size}, sameRun, runShare); });
    if (sizes.size() < 3)
        return;
    if (sizes.size() >= 4)
        shift.ofFewSizes = {shiftWithin(shift, Sizes(sizes.end() - 2, sizes.end()), sameRun, runShare)};
    std::ranges::sort(sizes, {},
                      [](const auto& sides) { return variance(sides.first[0]) + variance(sides.second[0]); });
    sizes.resize((sizes.size() + 1) / 2);
    shift.ofSteadierSizes = shiftWithin(shift, sizes, sameRun, runShare);
}

/// The change in a metric that was taken beside the curve's points, as a logarithm of time.
std::optional<double> shiftOfMetric(const Repeats& base, const Repeats& current, const char* name,
                                    double (*logarithm)(double))
{
    const auto levelIn = [&](const Repeats& repeats) {
        Samples runs;
        for (const auto& [run, series] : repeats) {
            Samples levels;
            for (const auto& point : series->points)
                if (const auto one = point.metrics.find(name);
                    one != point.metrics.end() && std::isfinite(logarithm(one->second)))
                    levels.push_back(logarithm(one->second));
            if (!levels.empty())
                runs.push_back(mean(levels));
        }
        return runs.empty() ? std::nullopt : std::optional(median(runs));
    };
    const auto [before, after] = std::pair(levelIn(base), levelIn(current));
    return before && after ? std::optional(*after - *before) : std::nullopt;
}

/// Of the empty instructions that were run between the samples. Nothing for results without the core's state.
std::optional<double> emptyRunLevelIn(const Repeats& repeats)
{
    Samples levels;
    for (const auto& [run, series] : repeats)
        for (const auto& point : series->points) {
            const auto [crowding, chain] =
                std::pair(point.passMetrics.find(crowdingMetric), point.passMetrics.find(chainMetric));
            if (crowding != point.passMetrics.end() && chain != point.passMetrics.end() && !crowding->second.empty() &&
                !chain->second.empty())
                levels.push_back(std::log(median(crowding->second) * median(chain->second)));
        }
    return levels.empty() || !std::isfinite(mean(levels)) ? std::nullopt : std::optional(mean(levels));
}

/// On some processors the fixed arithmetic has two speeds of its own, so it counts as far as those bear it out.
std::optional<double> hostShiftOf(const Repeats& base, const Repeats& current)
{
    const auto pace = shiftOfMetric(base, current, hostPaceMetric, [](double seconds) { return std::log(seconds); });
    const auto [before, after] = std::pair(emptyRunLevelIn(base), emptyRunLevelIn(current));
    return pace && before && after ? borneOut(*pace, *after - *before) : pace;
}

/// The same curve in other runs, measured in the same way and with the same driver.
Repeats earlierOf(const Run& run, const Series& series, const Runs& history)
{
    Repeats found;
    for (const auto& other : history)
        for (const auto& one : other->series)
            if (one.experiment == series.experiment && one.variant == series.variant && one.status == Status::Ok &&
                std::tie(one.method, one.parameters, one.clock, other->plan.preset, other->plan.kernels) ==
                    std::tie(series.method, series.parameters, series.clock, run.plan.preset, run.plan.kernels) &&
                std::ranges::equal(one.devices, series.devices, [&](const auto& theirs, const auto& ours) {
                    const auto& a = *findBy(other->devices, &Device::id, theirs);
                    const auto& b = *findBy(run.devices, &Device::id, ours);
                    return isSameDeviceAndDriver(a, b) && a.driver == b.driver;
                }))
                found.emplace_back(other, &one);
    return found;
}

/// Between neighbours, so that a lasting change spoils only one of them. That one stands out, and is left out.
/// So are those over which the host's own speed changed uncorrected, for that is allowed for when it happens.
Samples idleShiftsIn(const std::vector<Repeats>& sequences)
{
    Samples shifts;
    for (const auto& runs : sequences)
        for (std::size_t i = 1; i < runs.size(); ++i) {
            const Repeats before{runs[i - 1]}, after{runs[i]};
            const auto levels = correctedLevels(before, after);
            if (const auto sizes = sharedSizes(before, levels.sizes);
                !sizes.empty() && levels.handOffGap.value_or(0) == 0 &&
                levels.unlearned * std::abs(hostShiftOf(before, after).value_or(0)) < samePace)
                shifts.push_back(std::abs(median(slowdownsAt(sizes))));
        }
    if (shifts.size() < leastIdleShifts)
        return {};
    std::ranges::sort(shifts);
    if (shifts.back() > 4 * shifts[shifts.size() - 2])
        shifts.pop_back();
    return shifts;
}

} // namespace

double robustVariance(const Samples& values)
{
    const double centre = median(values);
    return std::pow(1.4826 * median(mapped(values, [&](double value) { return std::abs(value - centre); })), 2);
}

Stray Shift::stray() const
{
    const auto byPasses =
        byPass.empty() ? Stray{INFINITY} : Stray{std::sqrt(error), std::max(sureErrors, studentT(freedom, 0.01))};
    if (idleShifts.empty())
        return byPasses;
    const double spread = std::sqrt(mean(mapped(idleShifts, [](double shift) { return shift * shift; })));
    if (!isRepeated && !byPass.empty()) // a single run may have met what the others were spared
        return std::ranges::max({byPasses, Stray{spread}}, {}, &Stray::margin);
    // A few runs bound the noise only loosely. Within those bounds, the passes have the say.
    const Stray most{spread, std::max(sureErrors, studentT(static_cast<double>(idleShifts.size()), sureRisk))};
    return std::ranges::clamp(byPasses, Stray{spread}, most, {}, &Stray::margin);
}

std::optional<Shift> shiftOf(const Weighed& weighed, const Runs& history)
{
    const auto& [base, current] = weighed.curve.repeats;
    const auto& levels = weighed.levels;
    const auto sizes = sharedSizes(base, levels.sizes);
    if (sizes.empty())
        return {};
    const auto& [run, series] = base.front();
    const bool sameRun = run == current.front().first;
    const double runShare = 0.5 / static_cast<double>(base.size()) + 0.5 / static_cast<double>(current.size());
    Shift shift{.slowdown = median(slowdownsAt(sizes)), .runShare = sameRun ? 0 : runShare};
    learnFromPasses(shift, sizes, std::max(base.size(), current.size()), sameRun, runShare);
    if (!sameRun) { // passes that alternate within one run share its drift
        auto earlier = earlierOf(*run, *series, history);
        append(earlier, base);
        std::ranges::stable_sort(earlier, {}, [](const auto& repeat) { return repeat.first->started; });
        shift.idleShifts =
            mapped(idleShiftsIn({earlier, current}), [&](double idle) { return idle * std::sqrt(runShare); });
        shift.earlierRuns = shift.idleShifts.empty() ? 0 : earlier.size() - base.size();
    }
    shift.measuredSlowdown = median(slowdownsAt(sharedSizes(base, measuredLevels(base, current))));
    shift.unlearned = levels.unlearned;
    shift.corrected = median(slowdownsAt(sharedSizes(base, levels.uncorrected))) - shift.slowdown;
    shift.error += std::pow(levels.unlearned * shift.corrected, 2);
    shift.ofHost = hostShiftOf(base, current);
    shift.ofOtherWork =
        shiftOfMetric(base, current, otherWorkMetric, [](double share) { return -std::log1p(-share); }).value_or(0);
    shift.handOffGap = levels.handOffGap;
    shift.hasOneSize = sizes.size() == 1;
    shift.placement = placementOf(weighed, shift.slowdown);
    shift.hadPinnedWorkers = hadPinnedWorkers(weighed.curve);
    shift.isRepeated = base.size() > 1 && current.size() > 1;
    shift.mayDrift = !sameRun && shift.idleShifts.empty();
    addParts(shift, sizes, sameRun, runShare);
    return shift.byPass.empty() && shift.idleShifts.empty() ? std::nullopt : std::optional(shift);
}

} // namespace clscope
