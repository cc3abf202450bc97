// How the files of one program differ.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

struct RankLoad {
    Index part;
    Time work = 0;     ///< from its start until its last command has ended
    Time inOpenCl = 0; ///< in a call, or with a command on its device
};

/// By part. Nothing for a single one.
std::vector<RankLoad> loadsOf(const Trace& trace, const Span& span);
/// The one whose work ends last. Ranks that wait for each other end together, and then it is the one that spends the
/// most time in OpenCL.
const RankLoad& slowestOf(const std::vector<RankLoad>& loads);
Time medianOf(const std::vector<RankLoad>& loads, Time RankLoad::* measure);

} // namespace clscope::trace
