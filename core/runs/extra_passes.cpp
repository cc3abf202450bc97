#include "runs/extra_passes.h"

#include "analysis/comparison.h"
#include "model/formatted.h"

#include <cmath>
#include <utility>

namespace clscope {
namespace {

constexpr int mostPasses = 200;

} // namespace

ExtraPasses::ExtraPasses(const Plan& plan, RunPtr base)
    : m_base(std::move(base)), m_precision(plan.precision), m_budget(plan.budgetSeconds)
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
        for (const auto& curve : compareRuns({m_base}, {RunPtr(RunPtr(), &run)}).curves)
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
