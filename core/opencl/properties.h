// Asks a driver for the properties in the table, each only where its version or extension allows.
#pragma once

#include "model/device.h"
#include "opencl/api.h"

namespace clscope::cl {

Properties platformProperties(cl_platform_id platform);
Properties deviceProperties(cl_device_id device);
/// Those that need a context: image formats and a kernel's work-group multiple.
Properties contextProperties(cl_device_id device, const Properties& known);
/// Whether a version string such as "OpenCL 3.0 CUDA" reaches a version such as "2.1".
bool reachesVersion(const std::string& versionText, std::string_view wanted);

} // namespace clscope::cl
