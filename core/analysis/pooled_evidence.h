// The verdict on each whole curve, by its own noise, and on related curves together.
#pragma once

#include "analysis/curve_shift.h"

namespace clscope {

/// Settles what the points alone have left unclear, and says what could have been seen. `shifts` are by curve.
void judgeTogether(Comparison& comparison, const std::vector<std::optional<Shift>>& shifts);

} // namespace clscope
