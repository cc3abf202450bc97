// The parts of a CleanSource that its own conditions switch off, as debugging code usually is.
#pragma once

#include "trace/recorder/source_tokens.h"

namespace clscope::recorder {

/// Without the branches under `#if 0`, or under a lone macro that neither the source nor its options define. A driver
/// might define that after all, so nothing about data may rest on this.
std::string withoutDeadBranches(std::string_view source);

} // namespace clscope::recorder
