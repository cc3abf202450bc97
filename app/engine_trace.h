// clscope-engine trace: records a program, on a machine that need not have Qt.
#pragma once

#include "model/text.h"

namespace clscope {

/// Takes the words after "trace", and returns the exit status.
int traceAsEngine(const Strings& arguments);

} // namespace clscope
