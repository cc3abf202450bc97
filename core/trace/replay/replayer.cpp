#include "trace/replay/replayer.h"

#include "trace/read/large_lists.h"

#include <ranges>

namespace clscope::trace {

Replayer::Replayer(const Graph& graph, const Scenario& scenario, const std::vector<const Edit*>& edits, Causes* causes)
    : m_graph(graph), m_trace(graph.trace), m_scenario(scenario), m_causes(causes),
      m_alterations(m_trace.calls.size(), edits, scenario.outlook),
      m_warming(m_trace, graph.cacheUses, scenario.untraced, m_alterations), m_usesLanes(m_alterations.usesLanes()),
      m_moments(largeList<double>(m_trace.commands.size())), m_eventsSet(graph.eventSetters.size()),
      m_threads(m_trace.threads.size()), m_barriers(m_trace.queues.size()),
      m_calendars(m_trace.devices.size() * enginesPerDevice)
{
    if (causes) {
        causes->commands = largeList<Causes::OfCommand>(m_trace.commands.size());
        causes->stalls.resize(graph.stalls.size());
    }
}

double Replayer::finish()
{
    for (Index thread = 0; thread < m_threads.size(); ++thread)
        if (m_graph.takesPart[thread])
            reach(timeOf(thread), {m_threads[thread].lastCall, Edge::From::Thread});
    return 1e-9 * (m_end + static_cast<double>(m_graph.tail));
}

void Replayer::reach(double time, const Edge& by)
{
    if (time < m_end)
        return;
    m_end = time;
    if (m_causes)
        m_causes->end = by;
}

double Replayer::timeOf(const Edge& edge)
{
    switch (edge.from) {
    case Edge::From::Command: return m_moments[edge.place];
    case Edge::From::Bystander: return m_returns.empty() ? m_moments[edge.place] : 0;
    case Edge::From::UserEvent: return m_eventsSet[edge.place];
    case Edge::From::Thread: break;
    }
    return m_returns.empty() ? timeOf(static_cast<Index>(m_trace.calls[edge.place].thread)) : m_returns[edge.place];
}

void Replayer::holdUp(ThreadState& thread, const Stall& stall)
{
    const auto delayOf = [&](const Edge& edge) {
        if (!edge.isFromCommand() || !isUntraced(m_trace.calls[stall.call]))
            return edge.delay;
        const auto& usual = m_graph.overheads[m_trace.deviceIndexOf(m_trace.commands[edge.place])];
        return edge.delay - std::clamp(edge.delay, 0.0F, static_cast<float>(usual.samplingInWake));
    };
    for (const auto& edge : m_graph.edgesOf(stall))
        if (const double time = timeOf(edge) + (stall.inCall ? m_warming.of(stall.call, delayOf(edge)) : delayOf(edge));
            time >= thread.now) {
            thread.now = time;
            if (m_causes)
                m_causes->stalls[static_cast<std::size_t>(&stall - m_graph.stalls.data())] = edge;
        }
}

Replayer::ThreadState& Replayer::settled(Index number)
{
    auto& thread = m_threads[number];
    if (const auto* stall = std::exchange(thread.waiting, nullptr)) {
        holdUp(thread, *stall);
        // The host's work can move in front of any other call that waits, but not into a launch that lasts as long as
        // its own kernel.
        if (const auto& call = m_trace.calls[stall->call];
            call.hasCommand() && m_graph.edgesOf(*stall).front().place == call.link &&
            m_trace.workOf(m_trace.commandOf(call)).kind == WorkKind::Kernel)
            thread.enqueuedAt = thread.now;
    }
    return thread;
}

const Stall* Replayer::stallAt(Index call, bool inCall)
{
    const auto& stalls = m_graph.stalls;
    const auto key = [&](std::size_t place) { return 2 * Word{stalls[place].call} + stalls[place].inCall; };
    const Word wanted = 2 * Word{call} + inCall;
    if (wanted >= m_free.first && wanted < m_free.second) [[likely]]
        return nullptr;
    m_stall += m_stall < stalls.size() && key(m_stall) < wanted;
    if ((m_stall < stalls.size() && key(m_stall) < wanted) || (m_stall > 0 && key(m_stall - 1) >= wanted))
        m_stall = *std::ranges::lower_bound(std::views::iota(std::size_t{0}, stalls.size()), wanted, {}, key);
    m_free = {m_stall > 0 ? key(m_stall - 1) + 1 : 0, m_stall < stalls.size() ? key(m_stall) : ~Word{0}};
    return m_stall < stalls.size() && key(m_stall) == wanted ? &stalls[m_stall] : nullptr;
}

std::span<const Edge> Replayer::awaitedAt(Index call, bool inCall)
{
    const auto* stall = stallAt(call, inCall);
    return stall && stall->certainty <= m_scenario.coupling ? m_graph.edgesOf(*stall) : std::span<const Edge>();
}

std::span<const Edge> Replayer::awaitedBy(Index thread) const
{
    const auto* stall = m_threads[thread].waiting;
    return stall ? m_graph.edgesOf(*stall) : std::span<const Edge>();
}

void Replayer::approach(Index index)
{
    if (m_graph.isNested[index])
        return;
    const auto& call = m_trace.calls[index];
    const auto& change = changeOf(index);
    auto& thread = settled(static_cast<Index>(call.thread));
    const auto* stall = stallAt(index, false);
    const bool waits = stall && stall->certainty <= m_scenario.coupling;
    // In whole numbers this takes no branch, which would go either way by chance.
    Time own = waits ? static_cast<Time>(stall->own) : call.start - thread.traceEnd;
    if (isUntraced(call) && thread.lastCall != none)
        own = std::max<Time>(0, own - m_graph.recordingTimeAfter(thread.lastCall));
    auto gap = static_cast<double>(own);
    if (change.hiddenShare > 0 && thread.lastEnqueued != none) {
        const double hidden = std::clamp(std::min(m_moments[thread.lastEnqueued], thread.now) - thread.enqueuedAt, 0.0,
                                         gap * change.hiddenShare);
        gap -= hidden;
        thread.enqueuedAt += hidden;
    }
    const double spared = std::min(gap, thread.spared);
    thread.spared = change.hostLess > 0 ? change.hostLess : thread.spared - spared;
    thread.now += change.dropsGap ? 0 : (gap - spared) * change.gapScale;
    if (waits)
        holdUp(thread, *stall);
    thread.now += change.hostMore;
}

double Replayer::relieved(const Call& call, double allocating) const
{
    if (call.hasCommand() && isUntraced(call))
        allocating = std::max(0.0, allocating - m_graph.furtherTimingOf(m_trace.commandOf(call)));
    return m_warming.of(m_trace.indexOf(call), allocating);
}

double Replayer::lengthOf(const Call& call, const Stall* stall, const Alteration& change) const
{
    double length = stall ? stall->own : static_cast<double>(m_graph.endOf(call) - m_trace.admittedAt(call));
    length = relieved(call, length);
    if (call.hasCommand()) {
        const auto& command = m_trace.commandOf(call);
        const auto& usual = m_graph.overheads[m_trace.deviceIndexOf(command)];
        if (isUntraced(call) && m_graph.isProfiled(command))
            length =
                std::max(length - static_cast<double>(usual.timing), std::min(length, static_cast<double>(usual.call)));
        const bool moves = m_trace.workOf(command).crossesTheLink();
        const auto enqueuing = static_cast<double>(moves ? usual.transferCall : usual.call);
        if (change.onlyEnqueues || (change.lane && !change.keepsWait && moves))
            length = stall ? enqueuing : std::min(length, enqueuing);
        else
            length -= (1 - change.setUpKept) * std::max(0.0, length - enqueuing);
    }
    return std::min(change.callAtMost,
                    std::max(0.0, length - static_cast<double>(isUntraced(call) ? m_trace.clockCost : 0)));
}

void Replayer::make(Index index)
{
    const auto& call = m_trace.calls[index];
    auto& thread = m_threads[static_cast<std::size_t>(call.thread)];
    if (m_setter < m_eventsSet.size() && m_graph.eventSetters[m_setter] == index)
        m_eventsSet[m_setter++] = thread.now;
    if (call.hasCommand())
        m_moments[call.link] = thread.now;
    if (m_graph.isNested[index])
        return;

    const auto& change = changeOf(index);
    const auto* stall = stallAt(index, true);
    thread.traceEnd = m_graph.endOf(call);
    thread.lastCall = index;
    if (change.isGone()) {
        if (stall && !call.hasCommand() && isWait(m_trace, call))
            for (const auto& edge : m_graph.edgesOf(*stall))
                if (const auto queue = static_cast<std::size_t>(m_trace.commands[edge.place].queue);
                    m_trace.queues[queue].outOfOrder)
                    m_barriers[queue].ahead.emplace_back(index, Index{edge.place});
        return;
    }
    thread.now += lengthOf(call, stall, change);
    if (call.hasCommand() && !isWait(m_trace, call))
        std::tie(thread.lastEnqueued, thread.enqueuedAt) = std::pair(Index{call.link}, thread.now);
    if (stall && (!change.lane || change.keepsWait) && !(change.onlyEnqueues && !isWait(m_trace, call)) &&
        change.callAtMost == INFINITY)
        thread.waiting = stall;
}

double Replayer::barrierBefore(const Command& command)
{
    auto& [ahead, passedAt] = m_barriers[static_cast<std::size_t>(command.queue)];
    for (; !ahead.empty() && ahead.front().first < command.call; ahead.pop_front())
        passedAt = std::max(passedAt, m_moments[ahead.front().second]);
    return passedAt;
}

double Replayer::dueTimeOf(std::size_t place)
{
    const auto command = m_graph.commands[place].command;
    double time = m_moments[command];
    if (!changeOf(m_trace.commands[command].call).lane)
        for (const auto& edge : m_graph.edgesOf(place))
            time = std::max(time, timeOf(edge));
    return time;
}

void Replayer::runCommand(std::size_t place)
{
    const auto& node = m_graph.commands[place];
    const auto& command = m_trace.commands[node.command];
    const auto& call = m_trace.calls[command.call];
    const auto& change = changeOf(command.call);
    const auto device = m_trace.deviceIndexOf(command);
    const auto& usual = m_graph.overheads[device];
    const bool isRelieved = isUntraced(call) && m_graph.isProfiled(command);
    const bool isSteadied = call.start >= m_scenario.steadied.from && call.start < m_scenario.steadied.to &&
                            m_scenario.steadyLengths[command.work] > 0;
    const auto event =
        static_cast<double>(isRelieved && m_trace.workOf(command).kind == WorkKind::Kernel ? usual.event : 0);
    const auto profiling = static_cast<double>(
        isUntraced(call) ? m_graph.profilingCostOf(m_trace.queues[static_cast<std::size_t>(command.queue)]) : 0);
    const auto unprofiled = [&](double delay, Time least = 0) {
        return std::max(delay - profiling, std::min(delay, static_cast<double>(least)));
    };
    const double gap = unprofiled(static_cast<double>(usual.gap));
    const auto steadied = [&](double delay, Time ordinary) {
        return isSteadied ? std::min(delay, static_cast<double>(ordinary)) : delay;
    };

    double before = barrierBefore(command);
    double ready = m_moments[node.command] + change.setUpKept * relieved(call, node.allocation) +
                   std::max(0.0, unprofiled(steadied(node.latency, usual.latency), usual.latency) -
                                     static_cast<double>((isRelieved ? usual.timing : 0) +
                                                         (isUntraced(call) ? usual.samplingInLatency : 0)));
    ready = std::max(ready, before > 0 && !change.lane ? before + gap : 0);
    const Edge* cause = nullptr;
    Index behind = none;
    for (const auto& edge : m_graph.edgesOf(place)) {
        const double time = timeOf(edge);
        before = std::max(before, time);
        const double delay = change.followsAtOnce ? std::min<double>(edge.delay, usual.gap) : edge.delay;
        if (const double after = time + unprofiled(steadied(delay, usual.gap)) - event; after > ready && !change.lane) {
            ready = after;
            cause = &edge;
        }
    }
    if (change.removes) {
        m_moments[node.command] = before;
        return;
    }
    double* lane = change.lane ? &m_lanes.try_emplace({Time{call.thread}, change.lane}, before).first->second : nullptr;
    double* order = lane && change.keepsOrder ? &m_lanes[{Time{call.thread}, 0}] : lane;
    ready = lane ? std::max({ready, *lane + gap, *order + gap}) : ready;

    double run = isSteadied ? std::min(node.run, m_scenario.steadyLengths[command.work]) : node.run;
    // What fitting it to a wait has added to its own length may be anything, so no edit scales that.
    const auto own = static_cast<double>(command.span().length());
    if (command.firstUse && run > own)
        run = own + m_warming.of(command.call, run - own);
    run = std::max(change.commandAtLeast, std::min(change.commandAtMost, run) - change.commandLess);
    run += (change.commandScale - 1) * std::min(run, own);
    const double setup = change.setUpKept * node.setup;
    double end = ready + setup + run;
    if (node.engine != DeviceEngine::None && (m_graph.isShared[device] || m_usesLanes) && node.exclusive > 0) {
        const double exclusive =
            node.exclusive > node.run ? node.exclusive - node.run + run : node.exclusive * run / node.run;
        const bool isPinned = node.engine == DeviceEngine::Staging && change.onlyEnqueues;
        const auto engine = !isPinned                                                ? node.engine
                            : m_trace.workOf(command).direction == Direction::Upload ? DeviceEngine::Upload
                                                                                     : DeviceEngine::Download;
        auto& calendar = m_calendars[device * enginesPerDevice + static_cast<Index>(engine)];
        const double from = end - std::min(run, exclusive);
        // A device takes kernels by the work-group, so a long one runs around the short ones of other queues.
        const auto booking = engine == DeviceEngine::Compute ? calendar.bookInPieces(from, exclusive, node.command)
                                                             : calendar.book(from, exclusive, node.command);
        end = booking.start + exclusive;
        behind = booking.behind;
    }
    if (lane) // whatever follows the lanes waits for them all
        *lane = *order = end;
    m_moments[node.command] = lane ? std::max(end, before) : end;
    reach(end, {node.command, Edge::From::Command});
    if (m_causes)
        m_causes->commands[node.command] = {std::llround(end - run), std::llround(end),
                                            behind != none ? Edge{behind, Edge::From::Command}
                                            : cause        ? *cause
                                                           : Causes::OfCommand().after};
}

} // namespace clscope::trace
