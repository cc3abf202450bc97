// The tile kernel, which also serves to check that a program survives being reloaded from its binary.
#pragma once

#include "experiments/support.h"

namespace clscope {

const cl::Kernel* asyncFromBinary(DeviceBench& bench);
Trial tileTrial(DeviceBench& bench, const cl::Kernel* kernel, Bytes size, std::size_t local);

} // namespace clscope
