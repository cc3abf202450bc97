// What the host's own change of speed, between two runs, may have done to their curves.
#pragma once

#include "analysis/curve_shift.h"

namespace clscope {

struct HostDrift {
    Samples byCurve;             ///< the most that it can explain of each one's slowdown, in logarithms of time
    std::optional<double> ratio; ///< of the host's speeds, over the whole run
};

/// `shifts` are by curve. Between different hosts, a slower one is a finding and no excuse. Nor is there one within a
/// run, whose passes alternate: a change of pace is then the driver's own doing.
HostDrift hostDriftOf(const std::vector<CurveChange>& curves, const std::vector<std::optional<Shift>>& shifts);

} // namespace clscope
