// Short descriptions of the model's values, for people.
#pragma once

#include "model/catalogue.h"
#include "model/device.h"

namespace clscope {

/// "GPU · 132 compute units · 79.1 GiB · OpenCL 3.0 CUDA"
std::string deviceBrief(const Device& device);
/// A position on the experiment's x axis, for people.
std::string formatX(Axis axis, std::uint64_t x);
/// "work-groups up to 1024, best in multiples of 32; …"
std::string describeLimits(const Numbers& limits);

} // namespace clscope
