// Adding to a trace whose program has ended.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

/// Keeps a captured kernel's explanation and brief with the trace. Throws SaveError.
void addExplanation(const std::string& path, const CapturedKernel& capture);

} // namespace clscope::trace
