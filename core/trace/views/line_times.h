// The time that each line of a program's own source takes.
#pragma once

#include "trace/read/summary.h"

namespace clscope::trace {

struct LineTime {
    Time inOpenCl = 0;
    Time computing = 0; ///< by the samples

    Time total() const { return inOpenCl + computing; }
};
/// By file and line.
using LineTimes = std::map<std::string, std::map<std::uint64_t, LineTime>>;

/// `bySite` is grouped by site. What a library does counts for the user's line that called it.
LineTimes lineTimesOf(const Trace& trace, const Summary& bySite);

} // namespace clscope::trace
