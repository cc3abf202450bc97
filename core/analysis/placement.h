// Where the system puts a CPU device's threads and pages. Its passes then fall on a few levels, and either may prevail
// in a run, or for all of one.
#pragma once

#include "analysis/curve_evidence.h"

namespace clscope {

struct Placement {
    bool handsOff = false; ///< its time rests on threads that wake each other, which a pinned kernel's does not
    /// As a logarithm: twice the spread of the side whose passes differ more. Two levels lie at least that far apart.
    double betweenLevels = 0;
    double betweenAllLevels = 0;    ///< the same with the passes off its floor, which tell of the curves like it
    bool onlyChangesLevels = false; ///< each side's usual level also shows among the other's passes
};

/// Nothing for a device that is no CPU. `slowdown` is the median over the sizes.
std::optional<Placement> placementOf(const Weighed& weighed, double slowdown);

/// In every run, on both sides.
bool hadPinnedWorkers(const CurveChange& curve);
/// The curve of touching fresh pages, which has no driver in it.
bool isControl(const CurveChange& curve);

} // namespace clscope
