// The traces of one program's repeats, which know each other wherever they are moved together.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

/// Both must be finished. Throws InputError and SaveError.
void markAsRepeats(const std::string& first, const std::string& later);
/// Those in its folder, the earliest first. A trace that has none gives itself.
Strings seriesOf(const std::string& file);

} // namespace clscope::trace
