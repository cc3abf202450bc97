#include "trace/flow/feedback.h"

#include "trace/flow/parts.h"

namespace clscope::trace {

void FeedbackFinder::take(const Call& call)
{
    const auto action = call.info().action;
    if (!call.hasCommand() || (action != Action::Read && action != Action::Write))
        return;
    const auto& command = m_trace.commandOf(call);
    const auto size = m_trace.workOf(command).bytes;
    if (!command.moves || size <= fewBytes)
        return;
    auto& filled = m_filled[m_trace.queues[static_cast<std::size_t>(command.queue)].process];
    const Range host{.offset = m_trace.moves[command.data].host, .size = size};
    std::optional<Index> latest;
    overlapping(filled, host, [&](Word, const Filled& one) {
        latest = std::max(latest.value_or(0), one.call);
        return action == Action::Read;
    });
    if (action == Action::Read)
        filled[host.offset] = {size, command.call};
    else if (latest)
        m_found.push_back({command.call, *latest});
}

} // namespace clscope::trace
