#include "analysis/pooled_evidence.h"

#include "analysis/host_drift.h"

#include <cmath>
#include <numeric>
#include <utility>

namespace clscope {
namespace {

/// These are shared out among the curves, and among their groups. Half of each is the risk of a false alarm.
constexpr double driftRisk = 0.02;
constexpr double groupRisk = 0.02;
/// Chance hides a slowdown by more than this many standard errors once in 20 times.
constexpr double likelyErrors = 1.645;
/// A whole run may drift by this much more than the threshold without any of its passes showing it.
constexpr double unseenRunDrift = 0.033;
/// Curves are about as steady if their passes' spreads are within this factor.
constexpr double likeSpread = 3;
/// A size or two stray further than the median of many, and must move this many times as far.
constexpr double loneSizes = 2;
constexpr std::size_t enoughToLearnFrom = 6;
constexpr std::size_t plentyToLearnFrom = 24;

struct Judged {
    CurveChange* curve;
    const Shift* shift;
    ByHost byHost = {};
    std::optional<double> departure = {}; ///< from the median shift of its family

    std::string devices() const { return curve->baseDevice + '\n' + curve->newDevice; }
    /// Curves of another kind share the machine's state with these, but not their cause.
    bool isLike(const Judged& other) const
    {
        const auto& [a, b] = std::pair(curve->series, other.curve->series);
        return familyOf(a->experiment) == familyOf(b->experiment) || (a->unit == b->unit && a->clock == b->clock);
    }
};
using JudgedTogether = std::vector<Judged>;

Samples slowdownsOf(const JudgedTogether& group)
{
    return mapped(group, [](const Judged& one) { return one.shift->slowdown; });
}

struct Judge {
    JudgedTogether all;
    double slower;
    double faster;
    /// Between the passes of the median curve. Those of a CPU's pinned workers are spared the scheduler, and count
    /// apart.
    std::map<bool, double> usualSpreads = {};
    bool showsBursts = false; ///< or has too few curves to show that it has none
    double usuallyBetweenLevels = 0;

    /// Curves may drift in ways that their passes do not show. How far each has left its family tells how far.
    void learnDepartures()
    {
        std::map<std::string, JudgedTogether> families;
        const auto familyName = [](const Judged& one) {
            return familyOf(one.curve->series->experiment) + one.devices();
        };
        for (const auto& one : all)
            families[familyName(one)].push_back(one);
        for (auto& one : all)
            if (const auto& family = families[familyName(one)]; family.size() > 2)
                one.departure = one.shift->slowdown - median(slowdownsOf(family));
    }

    /// Only curves of about its own steadiness speak for it. As far as they are too few to tell, what wavers within a
    /// run drifts between runs.
    Stray driftOf(const Shift& shift) const
    {
        JudgedTogether near;
        std::ranges::copy_if(all, std::back_inserter(near), [&](const Judged& other) {
            return other.departure && other.shift->passSpread <= likeSpread * shift.passSpread &&
                   shift.passSpread <= likeSpread * other.shift->passSpread;
        });
        if (near.size() < enoughToLearnFrom)
            return {shift.undisturbedSpread};
        // Steady curves may stay where they were while their noisy families move.
        const auto departures = mapped(near, [](const Judged& other) { return *other.departure; });
        const double spread = std::sqrt(std::min(robustVariance(departures), robustVariance(slowdownsOf(near))));
        const auto learnedFrom = [&](std::size_t count) {
            return Stray{spread, studentT(static_cast<double>(count) / 2, driftRisk / static_cast<double>(all.size()))};
        };
        return std::ranges::clamp(Stray{shift.undisturbedSpread}, learnedFrom(std::max(near.size(), plentyToLearnFrom)),
                                  learnedFrom(near.size()), {}, &Stray::margin);
    }

    /// Bursts of other work show as curves that have each moved on their own, further than their passes allow.
    void learnBursts()
    {
        std::map<bool, Samples> spreads;
        for (const auto& one : all)
            spreads[one.shift->hadPinnedWorkers].push_back(one.shift->passSpread);
        for (const auto& [pinned, ofAKind] : spreads)
            usualSpreads[pinned] = median(ofAKind);
        const auto moved = std::ranges::count_if(all, [&](const Judged& one) {
            return std::min(std::abs(one.shift->slowdown), std::abs(one.departure.value_or(INFINITY))) >
                   std::max(slower, one.shift->stray().margin());
        });
        showsBursts = all.size() < plentyToLearnFrom || 10 * moved > std::ssize(all);
    }

    /// Where the usual curve wavers by more than the threshold, one may cover all passes of a curve, so that its many
    /// sizes are no better than one. A CPU is within their reach, unless it was idle and has hand-offs to tell of them.
    /// Elsewhere a far steadier curve never is.
    Stray burstOf(const Shift& shift) const
    {
        const double usualSpread = usualSpreads.at(shift.hadPinnedWorkers);
        const bool isExposed = shift.isOnACpu() && !shift.handOffGap;
        if (usualSpread <= slower || !(isExposed || (showsBursts && likeSpread * shift.passSpread >= usualSpread)))
            return {};
        return {std::max(usualSpread, shift.passSpread) * std::sqrt(shift.runShare)};
    }

    void learnLevels()
    {
        Samples distances;
        for (const auto& one : all)
            if (one.shift->placement && one.shift->placement->handsOff)
                distances.push_back(one.shift->placement->betweenAllLevels);
        usuallyBetweenLevels = distances.empty() ? 0 : median(distances);
    }

    /// A CPU's single run may have stayed on another level. One that its own passes never met is taken to lie as far
    /// off as those of the curves like it, unless the history knows better.
    Stray levelsOf(const Shift& shift) const
    {
        if (!shift.placement || shift.isRepeated)
            return {};
        const double unseen = shift.placement->handsOff && shift.mayDrift ? usuallyBetweenLevels : 0;
        return {std::max(shift.placement->betweenLevels, unseen) * std::sqrt(shift.runShare) / sureErrors};
    }

    /// On a CPU, only a median over sizes evens placement out.
    static Stray oneSizeOf(const Shift& shift)
    {
        if (!shift.placement || !shift.hasOneSize)
            return {};
        return {(shift.placement->handsOff ? shift.passSpread : shift.undisturbedSpread) * std::sqrt(shift.runShare)};
    }

    std::vector<Stray> straysOf(const Shift& shift) const
    {
        return {shift.stray(), burstOf(shift), levelsOf(shift), oneSizeOf(shift),
                shift.mayDrift ? driftOf(shift) : Stray()};
    }

    /// A group's curves are measured one after another, so what disturbs one pass of one may disturb that of all.
    static Evidence evidenceOf(const JudgedTogether& group)
    {
        const auto* shortest =
            std::ranges::min(group, {}, [](const Judged& one) { return one.shift->byPass.size(); }).shift;
        Samples byPass;
        for (std::size_t pass = 0; pass < shortest->byPass.size(); ++pass)
            byPass.push_back(mean(mapped(group, [&](const Judged& one) { return one.shift->byPass[pass]; })));
        const double common = variance(byPass) * shortest->passShare;
        const double scatter = varianceOfMedian(robustVariance(slowdownsOf(group)), group.size());
        // Satterthwaite's degrees of freedom.
        const double freedom =
            std::pow(common + scatter, 2) / (1e-30 + common * common / static_cast<double>(byPass.size() - 1) +
                                             scatter * scatter / static_cast<double>(group.size() - 1));
        return {median(slowdownsOf(group)), scatter, std::max(2.0, freedom), common};
    }

    /// How far a shift must go, past the threshold and its margin, before the drift of a whole run cannot be its cause.
    /// Other kinds of curve may show that drift, if they are about as steady.
    double leastBeyondDrift(const Judged& one, double direction, double margin, const ByHost& byHost) const
    {
        const double least = direction > 0 ? slower : faster;
        margin = byHost.widen(std::max(margin, least), direction);
        if (!one.shift->mayDrift)
            return margin;
        const auto driftOfOthers = [&](double leastSpread) -> std::optional<double> {
            Samples others;
            for (const auto& other : all)
                if (!other.isLike(one) && other.devices() == one.devices() && other.shift->passSpread >= leastSpread &&
                    other.shift->passSpread <= likeSpread * one.shift->passSpread)
                    others.push_back(direction * other.shift->slowdown);
            // What is too large for drift is a change of the whole run.
            if (others.size() < enoughToLearnFrom || median(others) > least + unseenRunDrift)
                return {};
            return std::max(median(others), 0.0);
        };
        // Far steadier curves may stay where they were while those that waver all move.
        const double ofPeers = driftOfOthers(one.shift->passSpread / likeSpread).value_or(0);
        const auto ofAll = driftOfOthers(0);
        // A process keeps its pages for all its passes, and no other curve shows what luck it had with them.
        const bool hasOwnLuck =
            one.curve->series->clock == timed_by::host && likeSpread * one.shift->passSpread > unseenRunDrift;
        // The drift of a CPU's pinned kernel is that of the host's pace, which `byHost` has.
        const bool isSeen = ofAll || (one.shift->hadPinnedWorkers && one.shift->ofHost);
        return std::max(
            {margin + ofPeers, margin + ofAll.value_or(0), isSeen && !hasOwnLuck ? 0 : least + unseenRunDrift});
    }

    /// Only sizes whose noise is below the threshold may speak for their curve.
    bool provesALoss(const Judged& one, const Shift* part, double factor) const
    {
        if (!part)
            return false;
        const double margin =
            std::max(burstOf(*one.shift).margin(), std::ranges::max(mapped(straysOf(*part), &Stray::margin)));
        return margin < factor * slower &&
               part->slowdown > factor * leastBeyondDrift({one.curve, part}, 1, margin, one.byHost);
    }

    bool isSlowerInPart(const Judged& one) const
    {
        const bool restAgrees = one.shift->slowdown > slower;
        return (restAgrees && provesALoss(one, one.shift->ofSteadierSizes.get(), 1)) ||
               std::ranges::any_of(one.shift->ofFewSizes, [&](const auto& part) {
                   return (restAgrees && provesALoss(one, part.get(), 1)) || provesALoss(one, part.get(), loneSizes);
               });
    }

    bool isLikelyALoss(const Judged& one) const
    {
        const auto atAPoint = [&](const PointChange& point) {
            return point.interval && point.interval->high < std::exp(-slower);
        };
        const auto inAPart = [&](const auto& part) {
            return part->slowdown > std::max(loneSizes * slower, likelyErrors * part->stray().error);
        };
        // A loss that spares a few passes leaves the floor where it was.
        const bool ofMostPasses = one.shift->slowdown + one.shift->corrected < one.shift->measuredSlowdown - 2 * slower;
        return one.shift->slowdown > slower || ofMostPasses || std::ranges::any_of(one.curve->points, atAPoint) ||
               std::ranges::any_of(one.shift->ofFewSizes, inAPart);
    }

    void judgeCurve(const Judged& one) const
    {
        auto& curve = *one.curve;
        const double slowdown = one.shift->slowdown;
        const auto strays = straysOf(*one.shift);
        const double margin = std::ranges::max(mapped(strays, &Stray::margin));
        const double error = std::ranges::max(mapped(strays, &Stray::error));
        const double leastLoss = leastBeyondDrift(one, 1, margin, one.byHost);
        const double leastGain = leastBeyondDrift(one, -1, margin, one.byHost);
        const auto anyPoint = [&](double direction, double least) {
            return std::ranges::any_of(curve.points, [&](const PointChange& point) {
                return point.ratio && -direction * std::log(*point.ratio) > loneSizes * least;
            });
        };
        curve.ratio = std::exp(-slowdown);
        curve.measuredRatio = std::exp(-one.shift->measuredSlowdown);
        curve.detectable = -std::expm1(-leastLoss);
        if (curve.change == Change::Broken)
            return;
        if ((curve.change == Change::Slower && !anyPoint(1, leastLoss)) ||
            (curve.change == Change::Faster && !anyPoint(-1, leastGain)))
            curve.change = Change::Unclear;
        // A gain at some sizes does not make up for a likely loss at others.
        const bool likelyLoss = isLikelyALoss(one);
        if (slowdown > leastLoss || isSlowerInPart(one))
            curve.change = Change::Slower;
        else if (curve.change == Change::Faster && likelyLoss)
            curve.change = Change::Unclear;
        else if (curve.change == Change::Unclear && !likelyLoss && -slowdown > leastGain)
            curve.change = Change::Faster;
        else if (curve.change == Change::Unclear && !likelyLoss && -slowdown < faster &&
                 slowdown + std::max(likelyErrors * error, one.byHost.eitherWay) - std::min(0.0, one.byHost.overall) <
                     2 * slower)
            curve.change = Change::Same;
    }

    void doubtAChangeOfLevels(const Judged& one) const
    {
        const auto& [curve, shift] = std::tie(*one.curve, *one.shift);
        if (shift.placement && shift.placement->onlyChangesLevels && std::abs(shift.slowdown) > faster &&
            (curve.change == Change::Slower || curve.change == Change::Faster)) {
            curve.change = Change::Unclear;
            curve.pooledWith.clear();
            curve.detectable = std::max(*curve.detectable, -std::expm1(-std::abs(shift.slowdown)));
        }
    }

    /// Returns the least slowdown that would have been seen.
    double judgeGroup(const std::string& name, const JudgedTogether& group, double risk) const
    {
        const auto evidence = evidenceOf(group);
        const auto usual = [&](double ByHost::* part) {
            return median(mapped(group, [&](const Judged& one) { return one.byHost.*part; }));
        };
        const ByHost byHost{usual(&ByHost::overall), usual(&ByHost::own), usual(&ByHost::eitherWay)};
        const auto least = [&](double direction) {
            // What the runs have shown of their drift, they share.
            // They also change levels together, and a burst may cover a whole experiment.
            const double drift = median(mapped(group, [&](const Judged& one) {
                return std::max({one.shift->idleShifts.empty() ? 0 : one.shift->stray().margin(),
                                 levelsOf(*one.shift).margin(),
                                 name == one.curve->series->experiment ? burstOf(*one.shift).margin() : 0});
            }));
            return leastBeyondDrift(group.front(), direction,
                                    std::max(drift, evidence.margin(risk) + (direction > 0 ? slower : faster) / 2),
                                    byHost);
        };
        for (const double direction : {1.0, -1.0})
            for (const auto& [curve, shift, ofTheCurve, departure] :
                 evidence.slowdown* direction > least(direction) ? group : JudgedTogether())
                if (curve->change == Change::Unclear &&
                    direction * shift->slowdown > ofTheCurve.widen(direction > 0 ? slower : faster, direction)) {
                    curve->change = direction > 0 ? Change::Slower : Change::Faster;
                    curve->pooledWith = name;
                }
        return least(1);
    }
};

/// A curve's only point is that curve, whose margin a disturbed pass does not blow up.
void speakForALonePoint(CurveChange& curve)
{
    auto& point = curve.points.front();
    if (curve.points.size() > 1 || !point.interval)
        return;
    const double reach = std::pow(1 - *curve.detectable, 1.96 / sureErrors);
    point.change = curve.change;
    point.interval = {std::max(point.interval->low, *point.ratio * reach),
                      std::min(point.interval->high, *point.ratio / reach)};
}

} // namespace

void judgeTogether(Comparison& comparison, const std::vector<std::optional<Shift>>& shifts)
{
    const double threshold = comparison.thresholdPercent / 100;
    Judge judge{.slower = -std::log1p(-threshold), .faster = std::log1p(threshold)};
    std::map<std::pair<std::string, std::string>, JudgedTogether> groups;
    const auto host = hostDriftOf(comparison.curves, shifts);
    comparison.hostRatio = host.ratio;
    comparison.curvesApart = host.curvesApart;
    for (std::size_t i = 0; i < shifts.size(); ++i)
        if (shifts[i]) {
            const auto& one = judge.all.emplace_back(Judged{&comparison.curves[i], &*shifts[i], host.byCurve[i]});
            for (const auto& name : {one.curve->series->experiment, familyOf(one.curve->series->experiment)})
                if (!one.shift->byPass.empty())
                    groups[{name, one.devices()}].push_back(one);
        }
    if (judge.all.empty())
        return;
    judge.learnDepartures();
    judge.learnBursts();
    judge.learnLevels();
    for (const auto& one : judge.all)
        judge.judgeCurve(one);
    comparison.detectableInACurve = median(mapped(judge.all, [](const Judged& one) { return *one.curve->detectable; }));

    std::erase_if(groups, [](const auto& entry) { return entry.second.size() < 3; });
    // A family gets as much of the risk as its experiments together, for it is the likelier to have changed.
    const double curves = std::transform_reduce(groups.begin(), groups.end(), 0.0, std::plus(), [](const auto& entry) {
        return static_cast<double>(entry.second.size());
    });
    std::size_t largest = 0;
    for (const auto& [key, group] : groups) {
        const double seen = judge.judgeGroup(key.first, group, groupRisk * static_cast<double>(group.size()) / curves);
        if (group.size() > std::exchange(largest, std::max(largest, group.size())))
            comparison.detectableInAFamily = std::min(-std::expm1(-seen), *comparison.detectableInACurve);
    }
    for (const auto& one : judge.all) {
        judge.doubtAChangeOfLevels(one);
        speakForALonePoint(*one.curve);
    }
}

} // namespace clscope
