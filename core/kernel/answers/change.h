// A kernel's run beside the one before it, for someone who edits and runs again.
#pragma once

#include "analysis/document.h"

namespace clscope {

/// The findings of `now`, and each configuration's time in both. `last` may be null, or of another kernel.
Document kernelChangeDocument(const Run* last, const Run& now);

} // namespace clscope
