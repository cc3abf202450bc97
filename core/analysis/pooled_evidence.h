// What the points of a curve say together, and what related curves do.
#pragma once

#include "analysis/curve_evidence.h"

namespace clscope {

/// How much slower a whole curve or family is, as logarithms of time.
struct Shift {
    double slowdown = 0;
    Samples byPass;        ///< the same from each pair of passes alone, or of runs
    double pointError = 0; ///< the variance that the scatter of its points adds
    double errorShare = 0; ///< of the variance between passes, what is left in their mean
    double driftShare = 0; ///< and what is allowed for drift between runs, which passes cannot show
    bool mayDrift = false;
};

/// Nothing under three observations a side.
std::optional<Shift> shiftOf(const Repeats& base, const Repeats& current);

/// Settles what the points alone have left unclear, and says what could have been seen. `shifts` are by curve.
void judgeTogether(Comparison& comparison, const std::vector<std::optional<Shift>>& shifts);

} // namespace clscope
