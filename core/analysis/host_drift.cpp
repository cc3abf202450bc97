#include "analysis/host_drift.h"

#include "experiments/roles/roles.h"

#include <cmath>

namespace clscope {
namespace {

/// Of the curves that the host times, the median one is about this much bound by it.
constexpr double usualSensitivity = 1.0 / 3;
/// Between the passes of that median curve, even on an idle machine. A run may have only steadier ones.
constexpr double leastUsualSpread = 0.04;
constexpr std::size_t enoughWitnesses = 6;

/// The curve of touching fresh pages, which has no driver in it.
bool isControl(const CurveChange& curve)
{
    return curve.series->experiment == firstInRole(role::setup) &&
           contains(curve.run->variantOf(*curve.series).traits, trait::baseline);
}

/// For results without a pace. The control counts as far as the other families bear it out, and the curves on the
/// device's clock do not.
std::optional<double> shiftOfControl(const std::vector<CurveChange>& curves,
                                     const std::vector<std::optional<Shift>>& shifts)
{
    const auto setUp = firstInRole(role::setup);
    std::optional<double> control;
    Samples witnesses;
    Samples onDevice;
    for (std::size_t i = 0; i < curves.size(); ++i) {
        const auto& series = *curves[i].series;
        if (!shifts[i])
            continue;
        if (series.clock != timed_by::host)
            onDevice.push_back(shifts[i]->slowdown);
        else if (familyOf(series.experiment) != familyOf(setUp))
            witnesses.push_back(shifts[i]->slowdown);
        else if (isControl(curves[i]))
            control = shifts[i]->slowdown;
    }
    if (!control || witnesses.size() < enoughWitnesses)
        return {};
    const double beyondTheDevice = median(witnesses) - (onDevice.empty() ? 0 : median(onDevice));
    return std::clamp(beyondTheDevice / usualSensitivity, std::min(0.0, *control), std::max(0.0, *control));
}

/// What the host's small changes within a run leave steady, its large ones do too. A curve that is ten times steadier
/// than those which the host times has nothing of the host in it.
double exposureOf(const Shift& shift, double usualSpread)
{
    if (10 * shift.passSpread <= usualSpread)
        return 0;
    const double forLuck = studentT(shift.freedom) / 1.96; // a few passes may agree by chance
    return std::min(1.0, forLuck * shift.passSpread / usualSpread);
}

} // namespace

HostDrift hostDriftOf(const std::vector<CurveChange>& curves, const std::vector<std::optional<Shift>>& shifts)
{
    HostDrift drift{std::vector<ByHost>(curves.size())};
    Samples spreads;
    for (std::size_t i = 0; i < curves.size(); ++i)
        if (shifts[i] && curves[i].series->clock == timed_by::host)
            spreads.push_back(shifts[i]->passSpread);
    const double usualSpread = std::max(leastUsualSpread, spreads.empty() ? 0 : median(spreads));
    const auto control = shiftOfControl(curves, shifts);
    std::map<std::size_t, double> slowdowns;
    for (std::size_t i = 0; i < curves.size(); ++i) {
        const auto& curve = curves[i];
        const auto slowdown = !shifts[i] ? std::nullopt : shifts[i]->ofHost ? shifts[i]->ofHost : control;
        if (!slowdown || curve.run == curve.baseRun ||
            curve.run->deviceOf(*curve.series).host != curve.baseRun->deviceOf(*curve.baseSeries).host ||
            curve.run->host.name != curve.baseRun->host.name)
            continue;
        slowdowns[i] = *slowdown;
    }
    if (slowdowns.empty())
        return drift;
    const double overall = mean(mapped(slowdowns, [](const auto& entry) { return entry.second; }));
    drift.ratio = std::exp(-overall);
    for (const auto& [i, slowdown] : slowdowns) {
        // On a CPU the host bounds them all, also those that waver less than the median one.
        const bool isCpu = curves[i].run->deviceOf(*curves[i].series).properties.isCpu();
        const double exposure =
            isControl(curves[i]) ? 1 : exposureOf(*shifts[i], isCpu ? leastUsualSpread : usualSpread);
        drift.byCurve[i] = {exposure * overall, exposure * slowdown / 2};
    }
    return drift;
}

} // namespace clscope
