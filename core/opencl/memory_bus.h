// The width and clock of a card's memory, which OpenCL has no query for.
#pragma once

#include "model/device.h"

namespace clscope::cl {

/// From the CUDA library that NVIDIA's OpenCL driver has already loaded. Empty for any other device.
Properties memoryBus(const Properties& device);

} // namespace clscope::cl
