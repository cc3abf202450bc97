// The one configuration of a kernel to use, and the lines to paste for it.
#pragma once

#include "analysis/document.h"
#include "kernel/answers/ranking.h"

namespace clscope {

/// Of one kernel's configurations on one device. Empty if none can be trusted.
Document recommendationOf(const Run& run, const Configurations& configurations);

} // namespace clscope
