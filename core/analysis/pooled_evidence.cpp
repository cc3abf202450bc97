#include "analysis/pooled_evidence.h"

#include <cmath>
#include <numeric>
#include <utility>

namespace clscope {
namespace {

/// These are shared out among the curves, and among their groups. Half of each is the risk of a false alarm.
constexpr double driftRisk = 0.01;
constexpr double groupRisk = 0.02;
/// Of a margin, the part that chance stays within 19 times in 20.
constexpr double likelyShare = 0.56;
/// A whole run may drift by this much more than the threshold without any of its passes showing it.
constexpr double unseenRunDrift = 0.033;
constexpr std::size_t enoughToLearnFrom = 6;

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
    double curveDrift = 0; ///< a margin

    /// Curves may drift in ways that their passes do not show. The steadiest of them tell how far.
    void learnDrift()
    {
        const double usual = median(mapped(all, [](const Judged& one) { return one.shift->error; }));
        std::map<std::string, JudgedTogether> families;
        for (const auto& one : all)
            if (one.shift->error <= usual)
                families[familyOf(one.curve->series->experiment) + one.devices()].push_back(one);
        Samples departures;
        for (const auto& [name, family] : families)
            for (const double slowdown : family.size() > 2 ? slowdownsOf(family) : Samples())
                departures.push_back(slowdown - median(slowdownsOf(family)));
        if (departures.size() >= enoughToLearnFrom)
            curveDrift =
                studentT(static_cast<double>(departures.size()) / 2, driftRisk / static_cast<double>(all.size())) *
                std::sqrt(robustVariance(departures));
    }

    double marginOf(const Shift& shift) const { return std::max(shift.margin(), shift.mayDrift ? curveDrift : 0); }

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

    void judgeCurve(const Judged& one) const
    {
        auto& curve = *one.curve;
        const double slowdown = one.shift->slowdown;
        const double margin = marginOf(*one.shift);
        const auto least = [&](double direction) { return std::max(leastBeyondDrift(one, direction), margin); };
        const auto anyPoint = [&](double direction) {
            return std::ranges::any_of(curve.points, [&](const PointChange& point) {
                return point.ratio && -direction * std::log(*point.ratio) > least(direction);
            });
        };
        curve.ratio = std::exp(-slowdown);
        curve.detectable = -std::expm1(-least(1));
        if (curve.change == Change::Broken)
            return;
        if ((curve.change == Change::Slower && !anyPoint(1)) || (curve.change == Change::Faster && !anyPoint(-1)))
            curve.change = Change::Unclear;
        // A gain at some sizes does not make up for a likely loss at others.
        const bool likelyLoss = slowdown > slower || std::ranges::any_of(curve.points, [&](const PointChange& point) {
                                    return point.interval && point.interval->high < std::exp(-slower);
                                });
        if (slowdown > least(1))
            curve.change = Change::Slower;
        else if (curve.change == Change::Faster && likelyLoss)
            curve.change = Change::Unclear;
        else if (curve.change == Change::Unclear && !likelyLoss && -slowdown > least(-1))
            curve.change = Change::Faster;
        else if (curve.change == Change::Unclear && !likelyLoss && -slowdown < faster &&
                 slowdown + likelyShare * margin < 2 * slower)
            curve.change = Change::Same;
    }

    /// Returns the least slowdown that would have been seen.
    double judgeGroup(const std::string& name, const JudgedTogether& group, double risk) const
    {
        const auto evidence = evidenceOf(group);
        const auto least = [&](double direction) {
            // What the runs have shown of their drift, they share.
            const double drift = median(mapped(
                group, [](const Judged& one) { return one.shift->idleShifts.empty() ? 0 : one.shift->margin(); }));
            return std::max({leastBeyondDrift(group.front(), direction), drift,
                             evidence.margin(risk) + (direction > 0 ? slower : faster) / 2});
        };
        for (const double direction : {1.0, -1.0})
            for (const auto& [curve, shift] :
                 evidence.slowdown* direction > least(direction) ? group : JudgedTogether())
                if (curve->change == Change::Unclear &&
                    direction * shift->slowdown > (direction > 0 ? slower : faster)) {
                    curve->change = direction > 0 ? Change::Slower : Change::Faster;
                    curve->pooledWith = name;
                }
        return least(1);
    }
};

} // namespace

void judgeTogether(Comparison& comparison, const std::vector<std::optional<Shift>>& shifts)
{
    const double threshold = comparison.thresholdPercent / 100;
    Judge judge{.slower = -std::log1p(-threshold), .faster = std::log1p(threshold)};
    std::map<std::pair<std::string, std::string>, JudgedTogether> groups;
    for (std::size_t i = 0; i < shifts.size(); ++i)
        if (shifts[i]) {
            const auto& one = judge.all.emplace_back(Judged{&comparison.curves[i], &*shifts[i]});
            for (const auto& name : {one.curve->series->experiment, familyOf(one.curve->series->experiment)})
                if (!one.shift->byPass.empty())
                    groups[{name, one.devices()}].push_back(one);
        }
    if (judge.all.empty())
        return;
    judge.learnDrift();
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
}

} // namespace clscope
