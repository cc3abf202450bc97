// The OpenCL drivers that are installed or named, found without loading any.
#pragma once

#include "model/device.h"

namespace clscope {

/// The installed drivers by sorted file name, honouring OCL_ICD_VENDORS; then the extra .icd files or libraries.
std::vector<Driver> listDrivers(const Strings& extra);

} // namespace clscope
