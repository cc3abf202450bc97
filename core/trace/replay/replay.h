// Runs a graph again, as it was or with edits. Every saving and every share of time comes from here.
#pragma once

#include "trace/replay/edit.h"
#include "trace/replay/graph.h"

namespace clscope::trace {

/// The assumptions that a trace leaves open.
struct Scenario {
    enum class Outlook { Least, Expected, Most };

    Span untraced{0, 0}; ///< where the recorder's own cost is taken out
    Outlook outlook = Outlook::Expected;
    /// Gaps that are this certain to be waits for other threads are replayed as such.
    Stall::Certainty coupling = Stall::Certainty::Likely;
    /// By work: the longest that a command may take within `steadied`. With none, each takes as long as it did.
    std::span<const float> steadyLengths;
    Span steadied{0, 0};
    /// A call queues behind other threads for as long as it did, and not until the driver is free.
    bool keepsTurns = false;
};

/// Why each thing happened when it did. An Edge's delay has no meaning here.
struct Causes {
    struct OfCommand {
        Time start;
        Time end;
        Edge after{0, Edge::From::Thread}; ///< one from a thread stands for its own call
    };

    std::vector<OfCommand> commands;
    std::vector<std::optional<Edge>> stalls;
    std::optional<Edge> end;
};

/// The program's duration, in seconds.
double replay(const Graph& graph, const Scenario& scenario = {}, const std::vector<const Edit*>& edits = {},
              Causes* causes = nullptr);

} // namespace clscope::trace
