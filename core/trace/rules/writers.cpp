#include "trace/rules/writers.h"

namespace clscope::trace {

void Writers::add(const Command& command, const Footprint& footprint)
{
    const auto queue = static_cast<Index>(command.queue);
    for (const auto& range : footprint.writes) {
        auto& writers = m_memories[range.memory];
        writers = {queue, writers.areOnSeveral || (writers.queue != none && writers.queue != queue),
                   std::max<Time>(writers.end, command.end)};
    }
}

bool Writers::waitsForOtherWork(Index index, Index queue) const
{
    const auto& trace = m_facts.trace;
    const auto& call = trace.calls[index];
    const auto isOtherWork = [&](Index one) {
        return one == none || !trace.calls[one].hasCommand() || Time{m_facts.commandAt(one).queue} != queue ||
               m_facts.workAt(one).direction != Direction::Download;
    };
    const bool outOfOrder = trace.queues[queue].outOfOrder;
    if (call.finishedQueue() != none)
        return call.finishedQueue() != queue || outOfOrder;
    return (call.hasCommand() && isWait(trace, call) && isOtherWork(index)) ||
           (outOfOrder && call.info().action == Action::Marker) ||
           std::ranges::any_of(trace.awaitedBy(index), isOtherWork, &std::pair<Index, Index>::second);
}

bool Writers::mayComeLater(Index first, Index last, Index download) const
{
    const auto memory = m_facts.deviceSideAt(download).memory;
    if (memory == none || m_memories[memory].queue == none)
        return false;
    const auto& writers = m_memories[memory];
    const auto queue = static_cast<Index>(m_facts.commandAt(download).queue);
    if (writers.queue == queue && !writers.areOnSeveral && !m_facts.trace.queues[queue].outOfOrder)
        return false;
    for (auto call = last + 1; call < download; ++call)
        if (waitsForOtherWork(call, queue))
            return true;
    // A callback, or another thread, may have told the host.
    return m_facts.trace.awaitedBy(download).empty() && writers.end > m_facts.commandAt(first).end;
}

} // namespace clscope::trace
