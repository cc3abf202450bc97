// Runs a program with the recorder in it, and completes its trace.
#pragma once

#include "system/child.h"
#include "trace/request/request.h"

namespace clscope::trace::start {

/// `completed` is called once the trace is whole: on another thread, if the window closes while the program runs on.
/// Throws LaunchError, and then has not touched a file that was there.
Ending record(const trace::Request& request, const std::function<void()>& completed);

} // namespace clscope::trace::start
