// Reads a .cltrace file, whole or cut, finished or still growing.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

enum class Detail {
    Summary,
    Full, ///< also what only a timeline shows: queueing times
};

/// Throws InputError if the file is no trace at all. A damaged one gives what is whole, with a remark.
TracePtr readTrace(const std::string& path, Detail detail = Detail::Summary);
/// From the file's first pages alone, so its status knows nothing of damage or of child processes. Throws InputError.
Origin readOrigin(const std::string& path);

} // namespace clscope::trace
