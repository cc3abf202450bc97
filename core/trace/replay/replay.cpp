#include "trace/replay/replay.h"

#include "trace/replay/replayer.h"
#include "trace/replay/turn_taking.h"

namespace clscope::trace {
namespace {

/// In the order in which they started, for each depends only on earlier ones.
[[gnu::flatten]] void takeInTracedOrder(const Graph& graph, Replayer& replayer)
{
    const auto& trace = graph.trace;
    std::size_t node = 0;
    for (Index index = 0; index <= trace.calls.size(); ++index) {
        for (; node < graph.commands.size() && graph.commands[node].beforeCall <= index; ++node)
            replayer.runCommand(node);
        if (index == trace.calls.size() || !graph.takesPart[static_cast<std::size_t>(trace.calls[index].thread)])
            continue;
        replayer.approach(index);
        if (!trace.turnWaits.empty() && !graph.isNested[index] && !replayer.changeOf(index).isGone()) {
            const auto& call = trace.calls[index];
            const auto thread = static_cast<Index>(call.thread);
            replayer.delay(thread, replayer.timeOf(thread) + static_cast<double>(trace.admittedAt(call) - call.start));
        }
        replayer.make(index);
    }
}

} // namespace

double replay(const Graph& graph, const Scenario& scenario, const std::vector<const Edit*>& edits, Causes* causes)
{
    if (graph.turns && !scenario.keepsTurns)
        return replayTakingTurns(graph, scenario, edits, causes);
    Replayer replayer(graph, scenario, edits, causes);
    takeInTracedOrder(graph, replayer);
    return replayer.finish();
}

} // namespace clscope::trace
