// What to do about one feature of a device: rectangles, images, NUMA, USM, atomics, throttling, command buffers.
#pragma once

#include "model/run.h"

namespace clscope {

/// Empty for any other role, or if the device's curves do not support a sentence.
std::string featureFinding(const Run& run, const std::string& deviceId, std::string_view role);
Strings featureFindings(const Run& run, const std::string& deviceId);

} // namespace clscope
