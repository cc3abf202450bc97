// The device's half of the graph: what each command waited for.
#include "trace/replay/graph.h"

#include "trace/read/distribution.h"
#include "trace/read/large_lists.h"

#include <numeric>

namespace clscope::trace {
namespace {

/// What each command follows on its queue.
struct QueueOrder {
    std::vector<Index> before;            ///< by command: the one before it, or out of order the last barrier
    std::multimap<Index, Index> gathered; ///< out of order, the commands that a marker or barrier waits for

    /// Clocks are fitted to within microseconds, so a command may seem to start before what it follows.
    QueueOrder(const Trace& trace, std::vector<Span>& spans) : before(spans.size(), none)
    {
        std::vector<Index> last(trace.queues.size(), none);
        std::vector<std::vector<Index>> loose(trace.queues.size());
        for (const auto& call : trace.calls) {
            if (!call.hasCommand())
                continue;
            const auto queue = static_cast<std::size_t>(trace.commandOf(call).queue);
            auto& span = spans[call.link];
            before[call.link] = last[queue];
            span.from = std::max<Time>({span.from, call.start, last[queue] == none ? 0 : spans[last[queue]].from});
            span.to = std::max(span.to, span.from);
            if (trace.queues[queue].outOfOrder && call.info().action == Action::Marker &&
                trace.awaitedBy(trace.indexOf(call)).empty())
                for (const auto earlier : std::exchange(loose[queue], {}))
                    gathered.emplace(call.link, earlier);
            if (trace.queues[queue].outOfOrder)
                loose[queue].push_back(call.link);
            if (!trace.queues[queue].outOfOrder ||
                static_cast<Function>(call.function) == Function::clEnqueueBarrierWithWaitList)
                last[queue] = call.link;
        }
    }
};

DeviceEngine engineOf(const Trace& trace, const Command& command)
{
    const auto& work = trace.workOf(command);
    if (work.kind == WorkKind::Other)
        return DeviceEngine::None;
    if (!work.crossesTheLink() || trace.deviceOf(command).sharesHostMemory)
        return DeviceEngine::Compute;
    return work.route == Route::PagedDirect      ? DeviceEngine::Staging
           : work.direction == Direction::Upload ? DeviceEngine::Upload
                                                 : DeviceEngine::Download;
}

/// A staged download is copied out after its event has ended. Whatever follows it shows for how long.
void addCopyingOut(const Graph& graph, const QueueOrder& order, std::vector<Span>& spans)
{
    const auto& trace = graph.trace;
    std::vector<Index> last(trace.queues.size(), none);
    const auto extend = [&](Index command, Time since, Time until, Time Overheads::* usual) {
        const auto& download = trace.commands[command];
        if (download.timed == Timed::ByEvent && isStaged(trace, download) &&
            trace.workOf(download).direction == Direction::Download && since <= spans[command].to)
            spans[command].to =
                std::max(spans[command].to, until - graph.overheads[trace.deviceIndexOf(download)].*usual);
    };
    for (const auto& call : trace.calls)
        if (call.hasCommand()) {
            const auto& command = trace.commandOf(call);
            if (const auto before = order.before[call.link];
                before != none && !isStaged(trace, command) && trace.awaitedBy(command.call).empty())
                extend(before, call.start, spans[call.link].from, &Overheads::gap);
            last[static_cast<std::size_t>(command.queue)] = call.link;
            if (trace.workOf(command).blocking)
                extend(call.link, call.start, call.end, &Overheads::wake);
        } else if (call.finishedQueue() != none && last[call.finishedQueue()] != none) {
            extend(last[call.finishedQueue()], call.start, call.end, &Overheads::wake);
        }
}

/// By work: what the fastest tenth of the timed ones take, or 0. None are needed unless commands compete.
std::vector<float> unhinderedLengthsOf(const Graph& graph)
{
    const auto& trace = graph.trace;
    std::vector<Distribution> lengths(trace.works.size());
    if (contains(graph.isShared, true))
        for (const auto& command : trace.commands)
            if (command.timed == Timed::ByEvent && !trace.deviceOf(command).isCpu)
                lengths[command.work].add(command.span().length());
    return mapped(lengths,
                  [](const Distribution& one) { return static_cast<float>(1e9 * one.quantile(0.1).value_or(0)); });
}

class CommandLinker {
public:
    CommandLinker(Graph& graph, std::vector<Span>& spans)
        : m_graph(graph), m_trace(graph.trace), m_spans(spans), m_order(m_trace, spans), m_linked(spans.size()),
          m_warm(m_trace.works.size()), m_unhindered(unhinderedLengthsOf(graph)),
          m_engines(m_trace.devices.size() * enginesPerDevice, Span{0, 0})
    {
        addCopyingOut(graph, m_order, spans);
        graph.firstLaunches.assign(m_trace.kernels.size(), none);
    }

    void link(Index index, Index beforeCall)
    {
        const auto& command = m_trace.commands[index];
        const auto& work = m_trace.workOf(command);
        const auto& usual = m_graph.overheads[m_trace.deviceIndexOf(command)];
        const bool isTimed = command.timed == Timed::ByEvent;
        const bool isKernel = work.kind == WorkKind::Kernel;
        const auto [seenStart, end] = m_spans[index];
        const Time event = isTimed && isKernel ? std::min(usual.event, end - seenStart) : 0;
        const Time called = m_trace.admittedAt(m_trace.calls[command.call]);
        findSources(index, beforeCall);

        const Time latency = usual.latencyOf(command);
        const Time enqueued = std::min<Time>(seenStart, m_trace.calls[command.call].end);
        const Time allocation =
            allocatesInItsCall(m_trace, command) ? std::max<Time>(0, enqueued - called - latency) : 0;
        const Time handedOver = called + allocation;
        Time ready = handedOver + latency + event;
        for (const auto& [edge, time] : m_sources)
            ready = std::max(ready, time + usual.gap + event);
        // What held it up beyond the usual was its engine, or work of its own, or else chance.
        Time start = seenStart + event;
        const auto engine = engineOf(m_trace, command);
        Span unused{0, 0};
        auto& [busySince, engineEnd] =
            engine == DeviceEngine::None
                ? unused
                : m_engines[m_trace.deviceIndexOf(command) * enginesPerDevice + static_cast<Index>(engine)];
        const bool queuedForEngine = engineEnd > ready && engineEnd < end && start > ready;
        const bool isItsOwn =
            start > ready && (work.kind == WorkKind::Transfer || command.firstUse || !m_warm[command.work]);
        const Time released = queuedForEngine ? std::clamp(busySince, ready, start) : isItsOwn ? ready : start;
        if (isItsOwn && !isKernel)
            start = queuedForEngine ? std::max(released, std::min(start, engineEnd)) : ready;

        // A kernel that follows another at once is spared the cold start.
        const bool startsCold = isKernel && ready == handedOver + latency + event && !queuedForEngine;
        const Time cold = startsCold ? std::clamp<Time>(end - start, 0, usual.coldStart) : 0;
        start += cold;

        CommandNode node{.command = index,
                         .beforeCall = beforeCall,
                         .firstEdge = static_cast<Index>(m_graph.commandEdges.size()),
                         .allocation = static_cast<float>(allocation),
                         .setup = static_cast<float>(isItsOwn && !queuedForEngine ? start - cold - ready : 0),
                         .run = static_cast<float>(end - start),
                         .exclusive = static_cast<float>(
                             std::max<Time>(0, end - (queuedForEngine ? engineEnd : std::max(start, engineEnd)))),
                         .engine = engine};
        const auto filling = static_cast<float>(isKernel ? node.run * occupancyOf(work, m_trace.deviceOf(command)) : 0);
        // Sharing the device is what made it longer than its like, and the replay shares that out anew.
        if (start < engineEnd && node.exclusive > 0 && node.exclusive <= filling && m_unhindered[command.work] > 0)
            node.run =
                std::clamp(m_unhindered[command.work] - static_cast<float>(usual.event), node.exclusive, node.run);
        else if (isKernel && !queuedForEngine)
            node.exclusive = std::min(node.exclusive, filling);
        const auto delayAfter = [&](Time time, Time ordinary) {
            return static_cast<float>(time + ordinary + event == ready ? released - time
                                                                       : std::min(ordinary + event, released - time));
        };
        node.latency = delayAfter(handedOver, latency) + static_cast<float>(cold);
        for (auto [edge, time] : m_sources) {
            edge.delay = delayAfter(time, usual.gap);
            m_graph.commandEdges.push_back(edge);
        }
        m_graph.commands.push_back(node);
        busySince = queuedForEngine || start <= engineEnd ? busySince : start;
        engineEnd = std::max(engineEnd, end);
        m_warm[command.work] = m_linked[index] = true;
        if (isKernel)
            m_graph.firstLaunches[work.kernel] = std::min(m_graph.firstLaunches[work.kernel], Index{command.call});
    }

private:
    void findSources(Index index, Index beforeCall)
    {
        m_sources.clear();
        const auto after = [&](Index command) {
            if (command != none && m_linked[command])
                m_sources.push_back({{command, Edge::From::Command}, m_spans[command].to});
        };
        after(m_order.before[index]);
        for (auto [one, last] = m_order.gathered.equal_range(index); one != last; ++one)
            after(one->second);
        for (const auto& [waiter, made] : m_trace.awaitedBy(m_trace.commands[index].call)) {
            if (made != none && m_trace.calls[made].hasCommand())
                after(m_trace.calls[made].link);
            else if (const auto set = m_trace.userEvents.find(made);
                     made != none && set != m_trace.userEvents.end() && set->second < beforeCall)
                m_sources.push_back({{static_cast<Index>(std::ranges::lower_bound(m_graph.eventSetters, set->second) -
                                                         m_graph.eventSetters.begin()),
                                      Edge::From::UserEvent},
                                     Time{m_trace.calls[set->second].start}});
        }
    }

    Graph& m_graph;
    const Trace& m_trace;
    std::vector<Span>& m_spans;
    QueueOrder m_order;
    std::vector<bool> m_linked;
    std::vector<bool> m_warm; ///< by work
    std::vector<float> m_unhindered;
    std::vector<Span> m_engines; ///< the last stretch in which each was busy
    std::vector<std::pair<Edge, Time>> m_sources;
};

} // namespace

void addCommands(Graph& graph, std::vector<Span>& spans)
{
    const auto& trace = graph.trace;
    CommandLinker linker(graph, spans);
    auto order = largeList<Index>(spans.size());
    std::iota(order.begin(), order.end(), 0);
    const auto key = [&](Index command) { return std::pair(spans[command].from, trace.commands[command].call); };
    if (!std::ranges::is_sorted(order, {}, key))
        std::ranges::stable_sort(order, {}, key);
    reserveLarge(graph.commands, order.size());
    reserveLarge(graph.commandEdges, order.size() + trace.awaited.size());
    Index beforeCall = 0;
    for (const auto command : order) {
        beforeCall = std::max(beforeCall, trace.commands[command].call + 1);
        while (beforeCall < trace.calls.size() && trace.calls[beforeCall].start < spans[command].from)
            ++beforeCall;
        linker.link(command, beforeCall);
    }
}

} // namespace clscope::trace
