#include "trace/flow/waits.h"

namespace clscope::trace {

WaitAudit::WaitAudit(const Trace& trace)
    : m_trace(trace), m_needed(trace.calls.size()), m_queues(trace.queues.size()), m_uses(trace.memories.size()),
      m_mappings(trace.memories.size())
{
}

void WaitAudit::take(const Call& call)
{
    const auto action = call.info().action;
    if (call.hasCommand()) {
        enqueue(call);
    } else if (const auto queue = call.finishedQueue(); queue != none) {
        waitFor(call, queue, m_queues[queue].last, false);
    } else if (action == Action::EventInfo && checksOutcomes(call)) {
        m_needed[m_trace.indexOf(call)] = true;
    } else if (isWait(m_trace, call)) {
        waitForEvents(call);
    } else if (action == Action::EventInfo || action == Action::EventCallback) { // either may serve as a wait
        m_needed[m_trace.indexOf(call)] = m_lastForHost != none && !isKnownDone(m_lastForHost);
    } else if (action == Action::EventTimes || static_cast<Function>(call.function) == Function::clSetUserEventStatus) {
        // An event has no times until it is complete, and setting one lets commands go that were enqueued long ago.
        for (Index other = 0; other < m_queues.size(); ++other)
            relyOn(call, other, m_queues[other].reached);
    } else if (action == Action::Free) { // which, unlike releasing a buffer, does not wait for its commands
        for (Index other = 0; other < m_queues.size(); ++other)
            relyOn(call, other, m_queues[other].addressed);
    }
}

bool WaitAudit::checksOutcomes(const Call& call)
{
    bool checks = false;
    for (const auto& [waiter, made] : m_trace.awaitedBy(m_trace.indexOf(call)))
        if (made != none && m_trace.calls[made].hasCommand() && isKnownDone(made)) {
            relyOn(call, static_cast<Index>(m_trace.commandOf(m_trace.calls[made]).queue), made + 1);
            checks = true;
        }
    return checks;
}

bool WaitAudit::isKnownDone(Index call) const
{
    return call < m_queues[static_cast<std::size_t>(m_trace.commandOf(m_trace.calls[call]).queue)].done;
}

bool WaitAudit::sharesWithHost(const Command& command) const
{
    const auto footprint = footprintOf(m_trace, command);
    const auto isShared = [&](const Range& range) {
        return m_trace.memories[range.memory].wrapsOtherMemory() || isMapped(range.memory);
    };
    return footprint.unknown || (!command.moves && m_trace.bindings[command.data].reachesHost) ||
           std::ranges::any_of(footprint.reads, isShared) || std::ranges::any_of(footprint.writes, isShared);
}

bool WaitAudit::followsOtherQueues(const Call& call) const
{
    return std::ranges::any_of(m_trace.awaitedBy(m_trace.indexOf(call)), [&](const auto& awaited) {
        if (awaited.second == none || !m_trace.calls[awaited.second].hasCommand())
            return true;
        const auto& made = m_trace.calls[awaited.second];
        return m_trace.commandOf(made).queue != m_trace.commandOf(call).queue &&
               !(made.thread == call.thread && isKnownDone(awaited.second));
    });
}

void WaitAudit::enqueue(const Call& call)
{
    const auto index = m_trace.indexOf(call);
    const auto& command = m_trace.commandOf(call);
    const auto number = static_cast<Index>(command.queue);
    const auto footprint = footprintOf(m_trace, command);
    const auto* move = command.moves ? &m_trace.moves[command.data] : nullptr;
    auto& queue = m_queues[number];
    // A map is counted when its command is, so a mapped SVM range makes all SVM count as shared.
    const auto* map = move && move->map != none           ? &m_trace.commandOf(m_trace.calls[move->map])
                      : call.info().action == Action::Map ? &command
                                                          : nullptr;
    if (map && map->moves && m_trace.moves[map->data].source.memory != none)
        m_mappings[m_trace.moves[map->data].source.memory] += map == &command ? 1 : -1;

    for (const auto& range : footprint.reads)
        touch(call, range, false);
    for (const auto& range : footprint.writes)
        touch(call, range, true);
    for (const auto& [other, last] : m_unknown)
        relyOn(call, other, last);
    if (footprint.passesData) {
        for (Index other = 0; other < m_queues.size(); ++other)
            relyOn(call, other, Latest{m_queues[other].last, m_queues[other].reached});
        m_unknown[number] = index + 1;
    }

    // Through an event of another queue, a wait for this command may deliver anything.
    const bool followsOthers = followsOtherQueues(call);
    queue.last = index + 1;
    if (m_trace.workOf(command).blocking)
        waitFor(call, number, index + 1, followsOthers);
    else if ((move && move->host) || followsOthers || sharesWithHost(command) ||
             (!move && m_trace.bindings[command.data].prints))
        queue.lastForHost = (m_lastForHost = index) + 1;
}

void WaitAudit::touch(const Call& call, const Range& range, bool writes)
{
    const auto queue = static_cast<Index>(m_trace.commandOf(call).queue);
    auto& uses = m_uses[range.memory];
    for (const auto& use : uses)
        relyOn(call, use.queue, writes ? use.any : use.write);
    if (m_trace.workOf(m_trace.commandOf(call)).blocking) // it waits for itself, and so stands for no earlier one
        return;
    auto* own = findBy(uses, &LastUse::queue, queue);
    own = own ? own : &uses.emplace_back(LastUse{queue});
    auto& state = m_queues[queue];
    const Index command = m_trace.indexOf(call) + 1;
    own->any.add(command, state.reached);
    if (writes)
        own->write.add(command, state.reached);
    if (m_trace.memories[range.memory].byAddress)
        state.addressed.add(command, state.reached);
}

bool WaitAudit::relyOn(const Call& call, Index queue, Index command)
{
    // Its own queue keeps the order, or out of order, the barrier that takes a wait's place.
    if (command == 0 || (call.hasCommand() && Time{m_trace.commandOf(call).queue} == queue))
        return true;
    auto& state = m_queues[queue];
    const auto hasEnded = [&](const Wait& wait) {
        return waitingSpanOf(m_trace, m_trace.calls[wait.call]).to <= call.start;
    };
    if (state.kept.reach >= command && hasEnded(state.kept))
        return true;
    for (const auto& wait : state.firm)
        if (wait.reach >= command && hasEnded(wait)) {
            m_needed[wait.call] = true;
            state.kept = wait;
            return true;
        }
    // Out of order, only clFinish is sure to cover it and those before it. The others may.
    const auto first = std::ranges::lower_bound(state.waits, command, {}, &Wait::reach);
    auto sure = first;
    for (; sure != state.waits.end(); ++sure) {
        m_needed[sure->call] = true;
        if (coversEarlier(m_trace.calls[sure->call], queue))
            break;
    }
    sure = state.waits.erase(first, sure);
    return sure != state.waits.end() && hasEnded(*sure);
}

void WaitAudit::relyOn(const Call& call, Index queue, const Latest& latest)
{
    if (!relyOn(call, queue, latest.command) && !followsByEvent(call, queue, latest.command))
        relyOn(call, queue, latest.awaited);
}

bool WaitAudit::coversEarlier(const Call& wait, Index queue) const
{
    return !m_trace.queues[queue].outOfOrder || wait.finishedQueue() != none;
}

bool WaitAudit::followsByEvent(const Call& call, Index queue, Index command) const
{
    return !m_trace.queues[queue].outOfOrder &&
           std::ranges::any_of(m_trace.awaitedBy(m_trace.indexOf(call)), [&](const auto& awaited) {
               const auto made = awaited.second;
               return made != none && made + 1 >= command && m_trace.calls[made].hasCommand() &&
                      Time{m_trace.commandOf(m_trace.calls[made]).queue} == queue;
           });
}

void WaitAudit::waitFor(const Call& call, Index number, Index reach, bool needed)
{
    const auto index = m_trace.indexOf(call);
    const auto& described = m_trace.queues[number];
    auto& queue = m_queues[number];
    auto& delivered = m_delivered[{Time{call.thread}, number}];
    // One that leaves later commands running bounds the queue's depth.
    needed |=
        reach < queue.last || queue.lastForHost > delivered || index >= m_trace.processes[described.process].unseenFrom;
    m_needed[index] = m_needed[index] || needed;
    queue.reached = std::max(queue.reached, reach);
    if (coversEarlier(call, number)) {
        delivered = std::max(delivered, reach);
        queue.done = std::max(queue.done, reach);
    }
    if (coversEarlier(call, number) && reach == queue.reached && (needed || call.hasCommand())) {
        queue.firm.erase(queue.firm.begin(), queue.firm.end() - std::min<std::ptrdiff_t>(1, std::ssize(queue.firm)));
        queue.firm.push_back({reach, index});
        if (queue.firm.size() > 1) // only a wait that has ended can be relied on, and this one may not have
            std::erase_if(queue.waits, [&](const Wait& one) { return one.reach <= queue.firm.front().reach; });
    } else if (!needed) {
        queue.waits.push_back({reach, index});
    }
}

void WaitAudit::waitForEvents(const Call& call)
{
    const auto awaited = m_trace.awaitedBy(m_trace.indexOf(call));
    std::map<Index, Index> reaches; // by queue
    bool isKnown = true;
    for (const auto& [waiter, made] : awaited)
        if (made != none && m_trace.calls[made].hasCommand()) {
            auto& reach = reaches[static_cast<Index>(m_trace.commandOf(m_trace.calls[made]).queue)];
            reach = std::max(reach, made + 1);
        } else {
            isKnown = false;
        }
    m_needed[m_trace.indexOf(call)] = reaches.empty();
    for (const auto& [queue, reach] : reaches)
        waitFor(call, queue, reach, !isKnown || reaches.size() > 1);
}

} // namespace clscope::trace
