// The replay of threads that queue for a driver. An edit changes who meets whom there, so each goes at its own pace.
#pragma once

#include "trace/replay/replay.h"

namespace clscope::trace {

/// As `replay`, for a graph that has `turns`.
double replayTakingTurns(const Graph& graph, const Scenario& scenario, const std::vector<const Edit*>& edits,
                         Causes* causes);

} // namespace clscope::trace
