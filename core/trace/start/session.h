// Runs a program with the recorder in it, and completes its trace.
#pragma once

#include "system/child.h"
#include "trace/request/request.h"

namespace clscope::trace::start {

/// Throws LaunchError, and then has not touched a file that was there.
Ending record(const trace::Request& request);

} // namespace clscope::trace::start
