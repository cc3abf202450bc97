// Reads .cltrace files, whole or cut, finished or still growing.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

enum class Detail {
    Summary,
    Full, ///< also what only a timeline shows: queueing times
};

/// By process and address: the frames there, the innermost first.
using Places = std::map<std::pair<Word, Word>, std::vector<Frame>>;
/// Finds those of a file that its tracer has not finished.
using PlaceFinder = std::function<Places(const std::string& path)>;

/// Throws InputError if the file is no trace at all. A damaged one gives what is whole, with a remark.
TracePtr readTrace(const std::string& path, Detail detail = Detail::Summary, const PlaceFinder& find = {});
/// Several files as one program, on one clock.
TracePtr readTraces(const Strings& paths, Detail detail = Detail::Summary, const PlaceFinder& find = {});
/// From the file's first pages alone, so its status knows nothing of damage or of child processes. Throws InputError.
Origin readOrigin(const std::string& path);

} // namespace clscope::trace
