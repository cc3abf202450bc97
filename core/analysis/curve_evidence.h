// The statistics of a comparison: what one curve's points say about a change, and the verdict that follows.
#pragma once

#include "analysis/comparison.h"

namespace clscope {

/// One curve on one side, in each run that has it.
using Repeats = std::vector<std::pair<RunPtr, const Series*>>;

struct Evidence {
    double slowdown = 0; ///< logarithmic
    double error = 0;    ///< its variance
    double freedom = 0;
    double drift = 0; ///< the variance that the machine's changing state adds

    double margin(double risk) const;
};

struct Weighed {
    CurveChange curve;
    std::vector<std::optional<Evidence>> evidence; ///< by point; none under three observations a side
};

/// Has the points that are on both sides.
Weighed weigh(const Repeats& base, const Repeats& current);
/// `pointRisk` and `curveRisk` are the shares of the false-alarm risk for one point and for one curve.
CurveChange judge(Weighed weighed, double threshold, double pointRisk, double curveRisk);

} // namespace clscope
