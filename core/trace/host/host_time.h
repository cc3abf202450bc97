// Where the host's time went, by its samples: in totals, by function, and as a flame graph.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

inline constexpr std::size_t hostStateCount = 6;
/// "computing", "in OpenCL"
const char* nameOf(HostState state);

struct SampleFilter {
    Scope span;
    bool whileIdle = false;
    std::optional<HostState> state = HostState::Computing; ///< or any

    bool admits(const Trace& trace, const Sample& sample) const;
};
/// Those that the filter may admit.
std::span<const Sample> samplesIn(const Trace& trace, const Span& span);

/// The time of all threads, by stack.
using StackTimes = std::unordered_map<Index, Time>;
StackTimes timesByStack(const Trace& trace, const SampleFilter& filter);
/// The filter's state is passed over.
std::array<Time, hostStateCount> timesByState(const Trace& trace, SampleFilter filter);

/// The stack up to the function whose own time a sample is. In Python that is the innermost Python function. What was
/// inlined from a library's header counts for the user's function that holds it.
Index leafOf(const Stacks& stacks, Index stack);

struct HostFunction {
    Index stack; ///< up to its busiest line
    Time own = 0;
    Time total = 0; ///< with what it calls
};
/// The most own time first. `leaf` says whose own time a stack is.
std::vector<HostFunction> functionsOf(const Stacks& stacks, const StackTimes& times,
                                      const std::function<Index(const Stacks&, Index)>& leaf = leafOf);
/// A function's own time by line, each with a stack up to it, the most first.
std::multimap<Time, Index, std::greater<>> linesOf(const Stacks& stacks, const StackTimes& times,
                                                   const HostFunction& function,
                                                   const std::function<Index(const Stacks&, Index)>& leaf);

/// "decode (app.c:12)"
std::string functionText(const Frame& frame);
/// "app.c:12", or else its module.
std::string placeOfFunction(const Frame& frame);
/// "computing in decode (app.c:12)", for what the program's threads did most while the device was idle; or empty.
std::string idleActivityOf(const Trace& trace, const Scope& span);

/// A function, as it was reached by one way.
struct FlameBox {
    Index stack; ///< 0 for the whole
    Index depth;
    Time from; ///< along the graph, and not in the trace
    Time length;
};
/// Each comes before those on top of it.
std::vector<FlameBox> flameOf(const Stacks& stacks, const StackTimes& times);
/// A line for each stack: its state and its functions, with semicolons between, and its microseconds.
std::string foldedText(const Trace& trace, const Scope& span);

} // namespace clscope::trace
