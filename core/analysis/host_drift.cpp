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
/// A hand-off is mostly the system's work. A curve that only passes data between processors moves this much further.
constexpr double mostOfDistance = 5;

/// How much slower the host must have been to explain the curves that it times, beyond those on the device's clock.
/// Nothing if they are too few to tell.
std::optional<double> witnessedShiftOf(const std::vector<CurveChange>& curves,
                                       const std::vector<std::optional<Shift>>& shifts)
{
    const auto setUp = familyOf(firstInRole(role::setup));
    Samples witnesses;
    Samples onDevice;
    for (std::size_t i = 0; i < curves.size(); ++i) {
        const auto& series = *curves[i].series;
        if (shifts[i] && series.clock != timed_by::host)
            onDevice.push_back(shifts[i]->slowdown);
        else if (shifts[i] && familyOf(series.experiment) != setUp)
            witnesses.push_back(shifts[i]->slowdown);
    }
    if (witnesses.size() < enoughWitnesses)
        return {};
    return (median(witnesses) - (onDevice.empty() ? 0 : median(onDevice))) / usualSensitivity;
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

/// What the processors' distance may have done to a curve. A pinned kernel that wavers may share its data by a cache.
double byDistance(const CurveChange& curve, const Shift& shift)
{
    const bool feelsIt =
        !shift.placement || shift.placement->handsOff || shift.placement->betweenLevels > 2 * leastUsualSpread;
    return feelsIt && curve.run != curve.baseRun ? mostOfDistance * shift.handOffGap.value_or(0) : 0;
}

} // namespace

HostDrift hostDriftOf(const std::vector<CurveChange>& curves, const std::vector<std::optional<Shift>>& shifts)
{
    HostDrift drift{std::vector<ByHost>(curves.size())};
    for (std::size_t i = 0; i < curves.size(); ++i) {
        drift.byCurve[i].eitherWay = shifts[i] ? byDistance(curves[i], *shifts[i]) : 0;
        drift.curvesApart += drift.byCurve[i].eitherWay > 0;
    }
    Samples spreads;
    for (std::size_t i = 0; i < curves.size(); ++i)
        if (shifts[i] && curves[i].series->clock == timed_by::host)
            spreads.push_back(shifts[i]->passSpread);
    const double usualSpread = std::max(leastUsualSpread, spreads.empty() ? 0 : median(spreads));
    const auto witnessed = witnessedShiftOf(curves, shifts);
    std::optional<double> control; // for results without a pace
    for (std::size_t i = 0; i < curves.size(); ++i)
        if (witnessed && shifts[i] && isControl(curves[i]))
            control = borneOut(shifts[i]->slowdown, *witnessed);
    std::map<std::size_t, double> slowdowns;
    for (std::size_t i = 0; i < curves.size(); ++i) {
        const auto& curve = curves[i];
        const auto slowdown = !shifts[i] ? std::nullopt : shifts[i]->ofHost ? shifts[i]->ofHost : control;
        if (slowdown && curve.run != curve.baseRun &&
            isSameHost({curve.run, curve.series}, {curve.baseRun, curve.baseSeries}))
            slowdowns[i] = *slowdown;
    }
    if (slowdowns.empty())
        return drift;
    const double overall = mean(mapped(slowdowns, [](const auto& entry) { return entry.second; }));
    drift.ratio = std::exp(
        -overall - mean(mapped(slowdowns, [&](const auto& entry) { return shifts[entry.first]->ofOtherWork; })));
    for (const auto& [i, slowdown] : slowdowns) {
        // On a CPU the host bounds them all, however steady they are.
        const bool isCpu = shifts[i]->isOnACpu();
        const double exposure = isCpu || isControl(curves[i]) ? 1 : exposureOf(*shifts[i], usualSpread);
        // The core's state is seen only between samples, so it may have done as much again as was corrected. And it is
        // not that of a CPU's workers.
        const double corrected = shifts[i]->corrected;
        // On a CPU the device's clock is no witness, so all that was not corrected may be left.
        const double felt = isCpu                                ? borneOut(overall, overall - corrected)
                            : witnessed && !isControl(curves[i]) ? borneOut(overall, *witnessed)
                                                                 : overall;
        auto& byHost = drift.byCurve[i];
        byHost.overall = exposure * felt;
        byHost.own = (isCpu ? 1 : shifts[i]->unlearned) * exposure * slowdown / 2 + corrected;
        // Other programs take a worker's core, but they also spare it the waking of an idle one.
        if (shifts[i]->hadPinnedWorkers)
            byHost.overall += shifts[i]->ofOtherWork;
        else
            byHost.eitherWay += std::abs(shifts[i]->ofOtherWork);
    }
    return drift;
}

} // namespace clscope
