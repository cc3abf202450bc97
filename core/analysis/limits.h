// What the hardware can do at most, worked out from what it reports. Nothing where that would be a guess.
#pragma once

#include "model/device.h"

namespace clscope {

/// In GB/s.
std::optional<double> memoryLimit(const Device& device);
/// In GFLOP/s, at the clock that the driver reports.
std::optional<double> fp32Limit(const Device& device);

} // namespace clscope
