#include "trace/flow/data_flow.h"

#include "trace/flow/contents.h"
#include "trace/flow/feedback.h"
#include "trace/flow/waits.h"

namespace clscope::trace {

Word hostAddressOf(const Trace& trace, const Move& move)
{
    if (move.map == none)
        return move.host;
    const auto& map = trace.commandOf(trace.calls[move.map]);
    return map.moves ? trace.moves[map.data].host : 0;
}

DataFlow dataFlowOf(const Trace& trace)
{
    WaitAudit waits(trace);
    Contents contents(trace, waits);
    FeedbackFinder feedback(trace);
    for (const auto& call : trace.calls) {
        feedback.take(call);
        waits.take(call);
        contents.take(call);
    }
    return {waits.needed(), contents.finish(), feedback.found(), contents.unsettled()};
}

const Needless* DataFlow::needlessAt(Index call) const
{
    const auto found = std::ranges::lower_bound(needless, call, {}, &Needless::call);
    return found != needless.end() && found->call == call ? &*found : nullptr;
}

Index DataFlow::downloadBehind(Index call) const
{
    const auto found = std::ranges::lower_bound(feedback, call, {}, &Feedback::upload);
    return found != feedback.end() && found->upload == call ? found->download : none;
}

} // namespace clscope::trace
