// The noise is taken from differences: between the sides' passes, between a curve's points, and between curves.
#include "analysis/pooled_evidence.h"

#include <cmath>
#include <numeric>
#include <utility>

namespace clscope {
namespace {

/// Shared out among all curves, and four times this among their groups. Half of each is the risk of a false alarm.
constexpr double pooledRisk = 0.01;
/// A whole run may drift by this much more than the threshold without any of its passes showing it.
constexpr double unseenRunDrift = 0.033;
constexpr std::size_t enoughToLearnFrom = 6;

/// By pass; or with three runs, by run.
Samples levelsAt(const Repeats& repeats, X x, bool byRun)
{
    Samples levels;
    for (const auto& [run, series] : repeats)
        if (const auto* point = findBy(series->points, &Point::x, x);
            point && point->value && !point->seconds.empty()) {
            const auto logs =
                mapped(point->seconds, [&](const Samples& pass) { return std::log(median(pass) / point->work); });
            append(levels, byRun ? Samples{mean(logs)} : logs);
        }
    return levels;
}

/// The variance of the bulk of them, whatever a few do.
double robustVariance(const Samples& values)
{
    const double centre = median(values);
    return std::pow(1.4826 * median(mapped(values, [&](double value) { return std::abs(value - centre); })), 2);
}

/// The variance of their median.
double errorOfMedian(double variance, std::size_t count)
{
    return 1.57 * variance / static_cast<double>(count);
}

struct Judged {
    CurveChange* curve;
    const Shift* shift;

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
    double usualPassVariance = 0;
    double curveScatter = 0;

    /// What usually lies between the curves of one experiment is drift too.
    void learnNoise()
    {
        usualPassVariance = 1.44 * median(mapped(all, [](const Judged& one) {
                                return variance(one.shift->byPass);
                            })); // with two degrees of freedom a median is low
        if (all.size() >= enoughToLearnFrom) {
            std::map<std::string, JudgedTogether> families;
            for (const auto& one : all)
                families[familyOf(one.curve->series->experiment) + one.devices()].push_back(one);
            Samples departures;
            for (const auto& [name, family] : families)
                for (const double slowdown : family.size() > 2 ? slowdownsOf(family) : Samples())
                    departures.push_back(slowdown - median(slowdownsOf(family)));
            curveScatter = departures.size() >= enoughToLearnFrom ? robustVariance(departures) : 0;
        }
    }

    Evidence evidenceOf(const Judged& one) const
    {
        const auto& shift = *one.shift;
        const double between = std::max(variance(shift.byPass), usualPassVariance);
        const double own = static_cast<double>(shift.byPass.size()) - 1;
        return {shift.slowdown, between * shift.errorShare + shift.pointError,
                std::min(own * static_cast<double>(all.size()), 5 * own), between * shift.driftShare + curveScatter};
    }

    /// A group's curves are measured one after another, so what disturbs one pass of one may disturb that of all.
    static Evidence evidenceOf(const JudgedTogether& group)
    {
        const auto* shortest =
            std::ranges::min(group, {}, [](const Judged& one) { return one.shift->byPass.size(); }).shift;
        Samples byPass;
        for (std::size_t pass = 0; pass < shortest->byPass.size(); ++pass)
            byPass.push_back(mean(mapped(group, [&](const Judged& one) { return one.shift->byPass[pass]; })));
        const double common = variance(byPass) * (shortest->errorShare + shortest->driftShare);
        const double scatter = errorOfMedian(robustVariance(slowdownsOf(group)), group.size());
        // Satterthwaite's degrees of freedom.
        const double freedom =
            std::pow(common + scatter, 2) / (1e-30 + common * common / static_cast<double>(byPass.size() - 1) +
                                             scatter * scatter / static_cast<double>(group.size() - 1));
        return {median(slowdownsOf(group)), scatter, std::max(2.0, freedom), common};
    }

    /// How far a shift must go before the drift of a whole run cannot be its cause. Other kinds of curve may show that.
    double leastBeyondDrift(const Judged& one, double direction) const
    {
        const double least = direction > 0 ? slower : faster;
        if (!one.shift->mayDrift)
            return least;
        Samples others;
        for (const auto& other : all)
            if (!other.isLike(one) && other.devices() == one.devices())
                others.push_back(direction * other.shift->slowdown);
        return least +
               (others.size() < enoughToLearnFrom ? unseenRunDrift : std::clamp(median(others), 0.0, unseenRunDrift));
    }

    /// The least shift that would be called a change.
    double detectable(const Judged& one, const Evidence& evidence, double risk, double direction) const
    {
        return std::max(leastBeyondDrift(one, direction),
                        evidence.margin(risk) + (direction > 0 ? slower : faster) / 2);
    }

    void judgeCurve(const Judged& one) const
    {
        auto& curve = *one.curve;
        const auto evidence = evidenceOf(one);
        const double risk = pooledRisk / static_cast<double>(all.size());
        const auto moved = [&](double direction) {
            return direction * evidence.slowdown > detectable(one, evidence, risk, direction);
        };
        const auto anyPoint = [&](double direction) {
            return std::ranges::any_of(curve.points, [&](const PointChange& point) {
                return point.ratio && -direction * std::log(*point.ratio) > leastBeyondDrift(one, direction);
            });
        };
        curve.ratio = std::exp(-evidence.slowdown);
        curve.detectable = -std::expm1(-detectable(one, evidence, risk, 1));
        if (curve.change == Change::Broken)
            return;
        if ((curve.change == Change::Slower && !anyPoint(1)) || (curve.change == Change::Faster && !anyPoint(-1)))
            curve.change = Change::Unclear;
        const bool hasSlowerPoint = findBy(curve.points, &PointChange::change, Change::Slower);
        if (moved(1))
            curve.change = Change::Slower;
        else if (curve.change == Change::Unclear && !hasSlowerPoint && moved(-1))
            curve.change = Change::Faster;
        else if (curve.change == Change::Unclear && !hasSlowerPoint &&
                 !findBy(curve.points, &PointChange::change, Change::Faster) &&
                 evidence.slowdown + evidence.margin(0.05) < slower &&
                 evidence.margin(0.05) - evidence.slowdown < faster)
            curve.change = Change::Same;
    }

    /// Returns the least slowdown that would have been seen.
    double judgeGroup(const std::string& name, const JudgedTogether& group, double risk) const
    {
        const auto evidence = evidenceOf(group);
        for (const double direction : {1.0, -1.0})
            for (const auto& [curve, shift] :
                 direction* evidence.slowdown > detectable(group.front(), evidence, risk, direction) ? group
                                                                                                     : JudgedTogether())
                if (curve->change == Change::Unclear &&
                    direction * shift->slowdown > (direction > 0 ? slower : faster)) {
                    curve->change = direction > 0 ? Change::Slower : Change::Faster;
                    curve->pooledWith = name;
                }
        return detectable(group.front(), evidence, risk, 1);
    }
};

} // namespace

std::optional<Shift> shiftOf(const Repeats& base, const Repeats& current)
{
    const bool byRun = base.size() >= 3 && current.size() >= 3;
    std::vector<std::pair<Samples, Samples>> points;
    for (const auto& point : base.front().second->points)
        if (auto sides = std::pair(levelsAt(base, point.x, byRun), levelsAt(current, point.x, byRun));
            sides.first.size() >= 3 && sides.second.size() >= 3)
            points.push_back(std::move(sides));
    if (points.empty())
        return {};

    const auto slowdowns = mapped(points, [](const auto& sides) { return mean(sides.second) - mean(sides.first); });
    const auto before = std::ranges::min(mapped(points, [](const auto& sides) { return sides.first.size(); }));
    const auto after = std::ranges::min(mapped(points, [](const auto& sides) { return sides.second.size(); }));
    // Passes that alternate within one run share its drift, and three runs a side show it in their own spread.
    Shift shift{.slowdown = median(slowdowns),
                .pointError = errorOfMedian(robustVariance(slowdowns), points.size()),
                .mayDrift = !byRun && base.front().first != current.front().first};
    for (std::size_t pass = 0; pass < std::max(before, after); ++pass)
        shift.byPass.push_back(mean(mapped(
            points, [&](const auto& sides) { return sides.second[pass % after] - sides.first[pass % before]; })));
    for (const auto count : {before, after}) {
        shift.errorShare += 0.5 / static_cast<double>(count);
        // What wavers within a run drifts between runs; but more passes have seen more of that for themselves.
        shift.driftShare += shift.mayDrift ? 0.5 * std::sqrt(3 / static_cast<double>(count)) : 0;
    }
    return shift;
}

void judgeTogether(Comparison& comparison, const std::vector<std::optional<Shift>>& shifts)
{
    const double threshold = comparison.thresholdPercent / 100;
    Judge judge{.slower = -std::log1p(-threshold), .faster = std::log1p(threshold)};
    std::map<std::pair<std::string, std::string>, JudgedTogether> groups;
    for (std::size_t i = 0; i < shifts.size(); ++i)
        if (shifts[i]) {
            const auto& one = judge.all.emplace_back(Judged{&comparison.curves[i], &*shifts[i]});
            for (const auto& name : {one.curve->series->experiment, familyOf(one.curve->series->experiment)})
                groups[{name, one.devices()}].push_back(one);
        }
    if (judge.all.empty())
        return;
    judge.learnNoise();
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
        const double seen =
            judge.judgeGroup(key.first, group, 4 * pooledRisk * static_cast<double>(group.size()) / curves);
        if (group.size() > std::exchange(largest, std::max(largest, group.size())))
            comparison.detectableInAFamily = std::min(-std::expm1(-seen), *comparison.detectableInACurve);
    }
}

} // namespace clscope
