// How much slower a whole curve is, and how far such a figure strays when nothing has changed.
#pragma once

#include "analysis/placement.h"

namespace clscope {

/// The standard errors by which a curve must move.
inline constexpr double sureErrors = 3.5;

/// How far a figure strays by chance.
struct Stray {
    double error = 0;           ///< standard
    double errors = sureErrors; ///< more, where that is itself only roughly known

    /// What chance exceeds about once in a thousand times.
    double margin() const { return errors * error; }
};

/// In logarithms of time.
struct Shift {
    double slowdown = 0;          ///< the median over the sizes
    double measuredSlowdown = 0;  ///< the same of all passes, before the correction for the core's state
    double corrected = 0;         ///< what the probes of that state took off the slowdown
    double unlearned = 1;         ///< the share of that state's effect which may be left
    Samples byPass;               ///< the same from each pair of passes alone; empty under three passes
    double passShare = 0;         ///< of the variance between those, what is left in the whole
    double error = 0;             ///< the variance that the passes and the sizes point to
    double freedom = 0;           ///< of that
    double passSpread = 0;        ///< the standard deviation of one pass at one size
    double undisturbedSpread = 0; ///< the same, where a disturbed pass counts for little
    double runShare = 0; ///< of the variance between two runs, what is left with these repeats; 0 within one run
    Samples idleShifts;  ///< between runs that differ in nothing, scaled to as many runs a side as these
    std::size_t earlierRuns = 0;      ///< of the history, behind those
    std::optional<double> ofHost;     ///< how much slower the host itself was meanwhile; none if a side does not say
    double ofOtherWork = 0;           ///< what other programs may have added to that, by taking a CPU device's cores
    std::optional<double> handOffGap; ///< see CorrectedLevels
    bool hasOneSize = false;
    std::optional<Placement> placement; ///< on a CPU
    bool hadPinnedWorkers = false;      ///< in every run
    bool isRepeated = false;            ///< each side has several runs
    bool mayDrift = false;              ///< the sides are separate runs, and nothing shows how far such runs lie apart
    std::shared_ptr<const Shift> ofSteadierSizes; ///< the half whose passes agree best; null for few sizes, or repeats
    /// The two largest sizes together, or each of a curve's only two; none with repeats.
    std::vector<std::shared_ptr<const Shift>> ofFewSizes;

    bool isOnACpu() const { return placement.has_value(); }
    Stray stray() const;
};

/// `history` is other runs of the base's devices, in order of time. Nothing if there is no telling the curve's noise.
std::optional<Shift> shiftOf(const Weighed& weighed, const Runs& history);

/// As much of a shift as a witness saw too.
inline double borneOut(double shift, double witnessed)
{
    return std::clamp(witnessed, std::min(0.0, shift), std::max(0.0, shift));
}

/// The variance of the bulk of them, whatever a few do.
double robustVariance(const Samples& values);

} // namespace clscope
