// A program's start-up, loops and end, found from its calls; and the ranges that it marks itself.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

struct Phase {
    enum class Kind { StartUp, Loop, End, Range };

    Kind kind;
    Scope span;      ///< with its name
    Index stack = 0; ///< up to a loop's line
    /// Without a loop's first iterations, where those build or warm up.
    Span steady;
    // Of a loop's steady iterations, or of a range's instances.
    std::uint64_t iterations = 0; ///< all of them
    std::uint64_t steadyIterations = 0;
    Time typical = 0;
    Time p99 = 0;
    Span slowest{0, 0};
    std::uint64_t slowestNumber = 0; ///< from 1
};
const char* nameOf(Phase::Kind kind);

/// In order of time, and then the ranges, the longest first.
std::vector<Phase> phasesOf(const Trace& trace);
/// Throws InputError, which lists those that there are.
Scope phaseNamed(const Trace& trace, std::string_view name);

/// The call's stack, up to the innermost function of the user's that is not left until the call comes again. The loop
/// is there, or in a caller of it. 0 if that cannot be told.
Index loopPartOf(const Trace& trace, Index call);

} // namespace clscope::trace
