#include "runs/extra_passes.h"

#include "analysis/comparison.h"
#include "model/formatted.h"
#include "runs/earlier_runs.h"

#include <cmath>
#include <utility>

namespace clscope {
namespace {

constexpr int mostPasses = 200;
constexpr int mostRounds = 6;
constexpr int mostVisits = 3;
constexpr std::size_t leastScheduledPasses = 6;
/// The share of curves, until their own intervals tell.
constexpr double usuallyLoose = 0.6;

bool wavers(const Point& point)
{
    return point.low && *point.high > 1.5 * *point.low;
}

/// A change of a few percent could not be told in such a curve. A cheap one is held to more, for its few points may
/// agree by luck. So may a few passes whose workers the scheduler placed.
bool isLoose(const Series& series, int visits)
{
    const auto loose = std::ranges::count_if(series.points, [&](const Point& point) {
        const bool isScheduled =
            point.passMetrics.contains(handOffMetric) && !point.metrics.contains(pinnedWorkersMetric);
        return point.low && (*point.high > (1 + 0.05 / visits) * *point.low ||
                             (isScheduled && point.seconds.size() < leastScheduledPasses));
    });
    return 2 * loose > std::ssize(series.points);
}

/// A run that has kept to its preset's time goes on doing so. One that is late anyway takes a tenth longer. But a quick
/// run's own passes are too few to tell anything of a CPU.
double endOfSpareTime(const Run& run, double spent)
{
    const double longest = 1.8 * spent;
    const auto isOnACpu = [&](const Series& series) { return run.deviceOf(series).properties.isCpu(); };
    if (run.plan.preset == Preset::Quick && run.plan.budgetSeconds <= 0 && std::ranges::all_of(run.series, isOnACpu))
        return longest;
    const double promised = presetSeconds(run.plan, 1);
    return spent < promised ? std::min(0.9 * promised, longest) : 1.1 * spent;
}

} // namespace

ExtraPasses::ExtraPasses(const Plan& plan, RunPtr base)
    : m_base(std::move(base)), m_history(m_base ? runsLike(*m_base) : Runs()), m_precision(plan.precision),
      m_budget(plan.budgetSeconds)
{
    if (m_budget <= 0)
        m_budget = wanted() ? 4 * presetInfo(plan.preset).budgetSeconds : INFINITY;
}

bool ExtraPasses::isImprecise(const Point& point) const
{
    return m_precision > 0 && point.value && (!point.low || *point.high - *point.low > 2 * m_precision * *point.value);
}

std::vector<X> ExtraPasses::pointsWorthAnother(const Run& run, std::size_t series, int passes)
{
    if (m_base && std::exchange(m_comparedAfter, passes) != passes) {
        m_doubtful.clear();
        for (const auto& curve : compareRuns({m_base}, {RunPtr(RunPtr(), &run)}, {.history = m_history}).curves)
            if (curve.change == Change::Unclear)
                m_doubtful.insert(static_cast<std::size_t>(curve.series - run.series.data()));
    }
    std::vector<X> points;
    for (const auto& point : run.series[series].points)
        if (passes < mostPasses && !run.experimentOf(run.series[series]).endures && point.value &&
            (isImprecise(point) || m_doubtful.contains(series)))
            points.push_back(point.x);
    return points;
}

int ExtraPasses::visitsInARound(double passSeconds, double allowance)
{
    return static_cast<int>(std::clamp<double>(allowance / std::max(passSeconds, 1e-9), 1, mostVisits));
}

bool ExtraPasses::wantsRepeats(const Run& run, const Series& series, const Standing& standing)
{
    // A kernel's configurations are ranked over the same passes.
    return run.plan.kernels.empty() &&
           standing.passes < presetInfo(run.plan.preset).passes + mostRounds * standing.visits &&
           (isLoose(series, standing.visits) || std::ranges::any_of(series.points, wavers));
}

std::vector<X> ExtraPasses::pointsToRepeat(const Run& run, const Series& series, const Standing& standing)
{
    if (!wantsRepeats(run, series, standing))
        return {};
    if (!m_spareEnd) {
        m_spareEnd = endOfSpareTime(run, secondsSpent());
        m_hasTimeForCurves = *m_spareEnd > 1.2 * secondsSpent();
    }
    const bool whole = m_hasTimeForCurves && isLoose(series, standing.visits);
    std::vector<X> points;
    for (const auto& point : series.points)
        if ((wavers(point) || (whole && point.value)) && secondsSpent() + standing.passSeconds < *m_spareEnd)
            points.push_back(point.x);
    return points;
}

double ExtraPasses::repeatsExpected(const Run& run, const Series& series, const Standing& standing)
{
    const int usual = presetInfo(run.plan.preset).passes;
    if (!run.plan.kernels.empty() || series.points.empty())
        return 0;
    if (standing.passes < usual)
        return mostRounds * standing.visits * usuallyLoose;
    return std::max(0, usual + mostRounds * standing.visits - standing.passes) *
           (isLoose(series, standing.visits) ? 1
                                             : static_cast<double>(std::ranges::count_if(series.points, wavers)) /
                                                   static_cast<double>(series.points.size()));
}

double ExtraPasses::spareSecondsAfter(const Run& run, double seconds) const
{
    const double then = secondsSpent() + seconds;
    return std::max(0.0, (m_spareEnd ? *m_spareEnd : endOfSpareTime(run, then)) - then);
}

double ExtraPasses::usualSecondsAfter(const Run& run, double seconds)
{
    return run.plan.kernels.empty() ? usuallyLoose * std::max(0.0, endOfSpareTime(run, seconds) - seconds) : 0;
}

void ExtraPasses::conclude(Run& run) const
{
    std::size_t measured = 0;
    std::size_t imprecise = 0;
    for (const auto& series : run.series)
        for (const auto& point : series.points) {
            measured += point.value.has_value();
            // A kernel's losers get no further passes, however much time is left.
            imprecise += isImprecise(point) && !hasNote(series.notes, note::outpaced) &&
                         !hasNote(series.notes, note::eliminated);
        }
    if (imprecise > 0)
        setNote(
            run.notes,
            {"precision", formatted("{} of {} did not reach ±{:g}% within the budget of {}, or {} passes.", imprecise,
                                    counted(measured, "point"), 100 * m_precision, formatWait(m_budget), mostPasses)});
}

} // namespace clscope
