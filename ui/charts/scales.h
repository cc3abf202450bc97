// Where values lie along an axis, and which of them get a label.
#pragma once

#include "analysis/figure.h"

namespace clscope {

struct Tick {
    double value;
    std::string label;
};

struct Scale {
    double low = 0;
    double high = 1;
    bool logarithmic = false;
    std::vector<Tick> ticks;

    /// From 0 at `low` to 1 at `high`.
    double share(double value) const;
    double valueAt(double share) const;
};

/// From zero, or between powers of ten, to hold the values; with room for about `labels` ticks.
Scale valueScale(const Samples& values, bool logarithmic, int labels);
/// Logarithmic, with ticks at powers of two.
Scale xScale(const Figure& figure, int labels);

} // namespace clscope
