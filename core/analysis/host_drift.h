// What the host's own change of speed, between two runs, may have done to their curves.
#pragma once

#include "analysis/curve_shift.h"

#include <cmath>

namespace clscope {

/// The slowdown that the host's own may have caused in a curve.
struct ByHost {
    double overall = 0;   ///< by its pace over the whole run, and by other work meanwhile
    double own = 0;       ///< by the curve's own few paces, which are as much noise as evidence
    double eitherWay = 0; ///< what may as well have sped it up

    /// Widens a margin for a change in this direction.
    double widen(double margin, double direction) const
    {
        return std::hypot(margin, std::max(0.0, direction * own)) + std::max(0.0, direction * overall) + eitherWay;
    }
};

struct HostDrift {
    std::vector<ByHost> byCurve;
    std::optional<double> ratio; ///< of the host's speeds, over the whole run
    std::size_t curvesApart = 0; ///< whose sides met the processors at different distances
};

/// `shifts` are by curve. Between different hosts, a slower one is a finding and no excuse. Nor is there one within a
/// run, whose passes alternate: a change of pace is then the driver's own doing.
HostDrift hostDriftOf(const std::vector<CurveChange>& curves, const std::vector<std::optional<Shift>>& shifts);

} // namespace clscope
