// A program's source. PyOpenCL loads binaries from its cache, where each lies beside the source that it was built from.
#pragma once

#include "trace/recorder/call.h"

#include <vector>

namespace clscope::recorder {

/// When a handle comes to mean another program. `binary` is empty unless it is made from one.
void noteProgram(Word program, std::string_view binary);
/// Empty if it is not known.
std::string sourceOf(cl_program program);
std::vector<cl_device_id> devicesOf(cl_program program);

} // namespace clscope::recorder
