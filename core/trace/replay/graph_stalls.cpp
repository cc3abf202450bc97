// The host's half of the graph: which calls and gaps were waits, and for what.
#include "trace/replay/graph.h"

#include <deque>

namespace clscope::trace {
namespace {

/// A gap is held against the threads, and a call against the queues, that were at work last.
constexpr std::size_t mostNeighbours = 32;
constexpr std::size_t longBacklog = 256;

void touch(std::vector<Index>& recent, Index one)
{
    if (!recent.empty() && recent.back() == one)
        return;
    if (std::erase(recent, one) == 0 && recent.size() == mostNeighbours)
        recent.erase(recent.begin());
    recent.push_back(one);
}

class StallFinder {
public:
    StallFinder(Graph& graph, const std::vector<Span>& spans)
        : m_graph(graph), m_trace(graph.trace), m_spans(spans), m_queues(m_trace.queues.size()),
          m_threads(m_trace.threads.size()), m_recent(std::max<std::size_t>(1, m_trace.parts.size()))
    {
        for (const auto& call : m_trace.calls) {
            const auto thread = static_cast<std::size_t>(call.thread);
            m_threads[thread].lastCall = m_trace.indexOf(call);
            if (!graph.takesPart[thread] && (call.hasCommand() || isBuilding(call) ||
                                             static_cast<Function>(call.function) == Function::clSetUserEventStatus ||
                                             call.info().action == Action::WaitForEvents ||
                                             (call.finishedQueue() != none && call.span().length() >= shortestSleep)))
                graph.takesPart[thread] = true;
        }
        if (!contains(graph.takesPart, true))
            for (const auto& call : m_trace.calls)
                graph.takesPart[static_cast<std::size_t>(call.thread)] = true;
        // A GPU's driver waits before it frees memory that is in use, unless the trace shows that it does not.
        m_releasesWait = mapped(m_trace.devices, [](const TracedDevice& device) { return !device.isCpu; });
        for (const auto& memory : m_trace.memories)
            if (memory.released != none)
                if (const auto use = lastUseOfReleased(m_trace.calls[memory.released]);
                    use != none && m_trace.commands[use].timed == Timed::ByEvent &&
                    spans[use].to > m_trace.calls[memory.released].end)
                    m_releasesWait[m_trace.deviceIndexOf(m_trace.commands[use])] = false;
        for (const auto call : m_trace.calledBack)
            m_callbacks.emplace_back(spans[m_trace.calls[call].link].to, m_trace.calls[call].link);
        std::ranges::sort(m_callbacks);
    }

    void take(const Call& call)
    {
        const auto index = m_trace.indexOf(call);
        const auto number = static_cast<Index>(call.thread);
        auto& thread = m_threads[number];
        if (!m_graph.takesPart[number])
            return;
        if (call.hasCommand())
            enqueue(call);
        if (thread.hasBegun && call.start < thread.end) {
            m_graph.isNested[index] = true;
            return;
        }
        if (call.start - thread.end >= shortestSleep || !thread.hasBegun)
            linkGap(index, thread);
        thread.end = m_graph.endOf(call);
        thread.hasBegun = true;
        thread.call = index;
        touch(m_recent[m_trace.partOf(call)].threads, number);
        linkWait(call, {m_trace.admittedAt(call), thread.end});
    }

    Time latestEnd() const
    {
        Time end = 0;
        for (const auto& thread : m_threads)
            end = std::max(end, thread.end);
        return end;
    }

private:
    struct ThreadState {
        Time end = 0;
        Index call = none; ///< the one that it has come to
        Index lastCall = none;
        bool hasBegun = false;
    };
    struct Recent {
        std::vector<Index> threads;
        std::vector<Index> queues;
    };
    struct QueueState {
        Index last = none;
        std::deque<Index> running;
    };

    void enqueue(const Call& call)
    {
        const auto number = static_cast<Index>(m_trace.commandOf(call).queue);
        auto& queue = m_queues[number];
        while (!m_trace.queues[number].outOfOrder && !queue.running.empty() &&
               m_spans[queue.running.front()].to <= call.start)
            queue.running.pop_front();
        queue.running.push_back(queue.last = call.link);
        touch(m_recent[m_trace.partOf(call)].queues, number);
    }

    const Overheads& usualFor(Index command) const
    {
        return m_graph.overheads[m_trace.deviceIndexOf(m_trace.commands[command])];
    }

    /// The command of a queue that ended last within the span; or `best`, if that ended later.
    Index latestWithin(Index queue, const Span& span, Index best) const
    {
        const auto& running = m_queues[queue].running;
        const auto after = std::ranges::partition_point(running, [&](Index one) { return m_spans[one].to <= span.to; });
        if (after == running.begin() || m_spans[after[-1]].to <= span.from)
            return best;
        return best == none || m_spans[after[-1]].to > m_spans[best].to ? after[-1] : best;
    }

    /// Any call may wait: to free memory, or for room in a queue. It then ends just after a command.
    Index unannouncedWait(const Call& call, const Span& span) const
    {
        const auto action = call.info().action;
        const auto& recent = m_recent[m_trace.partOf(call)].queues;
        if (recent.empty() || isBuilding(call))
            return none;
        if (const auto& usual = m_graph.overheads[m_trace.queues[recent.back()].device];
            span.length() <=
            2 * usual.call + (call.hasCommand() && m_graph.isProfiled(m_trace.commandOf(call)) ? usual.timing : 0))
            return none;
        Index found = none;
        for (const auto queue : recent)
            if (call.hasCommand()
                    ? queue == Time{m_trace.commandOf(call).queue}
                    : m_trace.queues[queue].process == m_trace.threads[static_cast<std::size_t>(call.thread)].process)
                found = latestWithin(queue, span, found);
        if (found == none)
            return none;
        const Time before = m_spans[found].to - span.from;
        const bool frees = action == Action::ReleaseMemory || action == Action::Free;
        // Behind a long backlog, a call that takes twice as long as usual has waited for room, however short the
        // kernels.
        if (call.hasCommand() && found != call.link &&
            m_queues[static_cast<std::size_t>(m_trace.commandOf(call).queue)].running.size() > longBacklog)
            return found;
        return before > usualFor(found).latency + usualFor(found).wake &&
                       (frees || before > call.end - m_spans[found].to)
                   ? found
                   : none;
    }

    /// The last command on the memory that this call frees; or none.
    Index lastUseOfReleased(const Call& call) const
    {
        if (call.info().action != Action::ReleaseMemory || call.memory() == none)
            return none;
        const auto& memory = m_trace.memories[call.memory()];
        return memory.released == m_trace.indexOf(call) && memory.lastUse != none && memory.bytes > 0
                   ? m_trace.calls[memory.lastUse].link
                   : none;
    }

    /// A release that takes a while gives memory back to the device, and that waits for all of its work.
    void awaitWholeDevice(const Call& call, const Span& span, Index device)
    {
        if (span.length() <= 2 * m_graph.overheads[device].call)
            return;
        for (const auto queue : m_recent[m_trace.partOf(call)].queues)
            if (const auto last = m_queues[queue].last;
                m_trace.queues[queue].device == device &&
                m_trace.queues[queue].process == m_trace.threads[static_cast<std::size_t>(call.thread)].process &&
                m_spans[last].to <= span.to)
                addOnce(m_awaited, last);
    }

    void linkWait(const Call& call, const Span& span)
    {
        m_awaited.clear();
        if (const auto queue = call.finishedQueue(); queue != none) {
            if (m_trace.queues[queue].outOfOrder)
                for (const auto command : std::exchange(m_queues[queue].running, {}))
                    m_awaited.push_back(command);
            if (m_queues[queue].last != none)
                m_awaited.push_back(m_queues[queue].last);
        } else if (call.hasCommand() && isWait(m_trace, call)) {
            m_awaited.push_back(call.link);
        } else if (isWait(m_trace, call)) {
            for (const auto& [waiter, made] : m_trace.awaitedBy(m_trace.indexOf(call)))
                if (made != none && m_trace.calls[made].hasCommand() &&
                    m_spans[m_trace.calls[made].link].from <= span.to)
                    m_awaited.push_back(m_trace.calls[made].link);
        } else if (const auto command = unannouncedWait(call, span); command != none) {
            m_awaited.push_back(command);
        } else if (const auto lastUse = lastUseOfReleased(call);
                   lastUse != none && m_releasesWait[m_trace.deviceIndexOf(m_trace.commands[lastUse])]) {
            m_awaited.push_back(lastUse);
            awaitWholeDevice(call, span, m_trace.deviceIndexOf(m_trace.commands[lastUse]));
        }
        if (m_awaited.empty() || call.unfinished)
            return;

        const Time last = m_spans[std::ranges::max(m_awaited, {}, [&](Index one) { return m_spans[one].to; })].to;
        const bool blocked = last > span.from;
        const Time own = blocked ? std::clamp<Time>(span.to - last, 0,
                                                    isWait(m_trace, call) ? usualFor(m_awaited.front()).wake : never)
                                 : span.length();
        m_graph.stalls.push_back({m_trace.indexOf(call), static_cast<Index>(m_graph.hostEdges.size()),
                                  static_cast<Index>(m_awaited.size()), static_cast<float>(own), true});
        for (const auto command : m_awaited) {
            const Time after = span.to - m_spans[command].to;
            m_graph.hostEdges.push_back(
                {command,
                 isWait(m_trace, call) || m_trace.calls[m_trace.commands[command].call].thread == call.thread
                     ? Edge::From::Command
                     : Edge::From::Bystander,
                 static_cast<float>(blocked && m_spans[command].to == last ? after
                                                                           : std::min(after, usualFor(command).wake))});
        }
    }

    /// A gap may be a wait for another thread that fell quiet in it, or for a callback.
    void linkGap(Index call, const ThreadState& thread)
    {
        const Span gap{thread.end, m_trace.calls[call].start};
        std::vector<std::pair<Edge, Time>> sources;
        bool joins = false;
        for (const auto other : m_recent[m_trace.partOf(m_trace.calls[call])].threads)
            if (const auto& state = m_threads[other];
                &state != &thread && state.end > gap.from && state.end <= gap.to) {
                sources.push_back({{state.call, Edge::From::Thread}, state.end});
                joins |= state.lastCall < call;
            }
        if (const auto after = std::ranges::upper_bound(m_callbacks, std::pair(gap.to, none));
            after != m_callbacks.begin() && after[-1].first > gap.from &&
            m_trace.commands[after[-1].second].call < call &&
            m_trace.partOf(m_trace.calls[m_trace.commands[after[-1].second].call]) ==
                m_trace.partOf(m_trace.calls[call]))
            sources.push_back({{after[-1].second, Edge::From::Command}, after[-1].first});
        if (sources.empty())
            return;

        const Time delay = gap.to - std::ranges::max(sources, {}, &std::pair<Edge, Time>::second).second;
        const Time slept =
            thread.hasBegun ? m_trace.sleptBefore(call, gap.length()).value_or(gap.length()) : gap.length();
        const Time computed = gap.length() - slept;
        const bool isLikely =
            slept >= shortestSleep && 2 * (delay - computed) < slept && (joins || delay <= computed + longestWaking);
        using enum Stall::Certainty;
        m_graph.stalls.push_back({call, static_cast<Index>(m_graph.hostEdges.size()),
                                  static_cast<Index>(sources.size()), static_cast<float>(isLikely ? computed : 0),
                                  false,
                                  !thread.hasBegun || (isLikely && joins) ? Certain
                                  : isLikely                              ? Likely
                                                                          : Possible});
        for (auto [edge, time] : sources) {
            edge.delay = static_cast<float>(delay);
            m_graph.hostEdges.push_back(edge);
        }
    }

    Graph& m_graph;
    const Trace& m_trace;
    const std::vector<Span>& m_spans;
    std::vector<QueueState> m_queues;
    std::vector<ThreadState> m_threads;
    std::vector<Recent> m_recent; ///< by part: ranks are replayed as if they never waited for each other
    std::vector<std::pair<Time, Index>> m_callbacks;
    std::vector<Index> m_awaited;
    std::vector<bool> m_releasesWait; ///< by device
};

} // namespace

[[gnu::flatten]] void addStalls(Graph& graph, const std::vector<Span>& spans)
{
    StallFinder finder(graph, spans);
    for (const auto& call : graph.trace.calls)
        finder.take(call);
    Time end = finder.latestEnd();
    for (const auto& span : spans)
        end = std::max(end, span.to);
    graph.tail = graph.trace.duration - end;
}

} // namespace clscope::trace
