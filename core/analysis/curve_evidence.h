// The statistics of a comparison: what each of a curve's points says about a change.
#pragma once

#include "analysis/comparison.h"
#include "analysis/levels.h"

namespace clscope {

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
    CorrectedLevels levels;
};

/// Has the points that are on both sides.
Weighed weigh(const Repeats& base, const Repeats& current);
/// `pointRisk` is one point's share of the false-alarm risk. The curve is unclear unless single points decide.
CurveChange judge(Weighed weighed, double threshold, double pointRisk);

} // namespace clscope
