#include "trace/replay/replay.h"

#include "trace/read/large_lists.h"
#include "trace/read/turns.h"
#include "trace/replay/calendar.h"
#include "trace/replay/changes.h"

#include <deque>

namespace clscope::trace {
namespace {

constexpr Alteration unaltered;

/// Takes calls and commands in the order in which they started, for each depends only on earlier ones. A wait is
/// settled when its thread is next needed, by which time its commands have had their turn.
class Replayer {
public:
    Replayer(const Graph& graph, const Scenario& scenario, const std::vector<const Edit*>& edits, Causes* causes)
        : m_graph(graph), m_trace(graph.trace), m_scenario(scenario), m_causes(causes),
          m_alterations(m_trace.calls.size(), edits, scenario.outlook), m_usesLanes(m_alterations.usesLanes()),
          m_moments(largeList<double>(m_trace.commands.size())), m_eventsSet(graph.eventSetters.size()),
          m_threads(m_trace.threads.size()), m_barriers(m_trace.queues.size()),
          m_calendars(m_trace.devices.size() * enginesPerDevice),
          m_drivers(m_trace.turnWaits.empty() ? 0 : m_trace.processes.size())
    {
        if (causes) {
            causes->commands = largeList<Causes::OfCommand>(m_trace.commands.size());
            causes->stalls.resize(graph.stalls.size());
        }
    }

    double run()
    {
        std::size_t node = 0;
        for (Index call = 0; call <= m_trace.calls.size(); ++call) {
            for (; node < m_graph.commands.size() && m_graph.commands[node].beforeCall <= call; ++node)
                runCommand(node);
            if (call < m_trace.calls.size() && m_graph.takesPart[static_cast<std::size_t>(m_trace.calls[call].thread)])
                runCall(call);
        }
        for (Index thread = 0; thread < m_threads.size(); ++thread)
            if (m_graph.takesPart[thread])
                reach(settled(thread).now, {thread, Edge::From::Thread});
        return 1e-9 * (m_end + static_cast<double>(m_graph.tail));
    }

private:
    struct ThreadState {
        double now = 0;
        Time traceEnd = 0;
        Index lastCall = none;
        const Stall* waiting = nullptr;
        Index lastEnqueued = none; ///< the last command that it did not wait for in the same call
        double enqueuedAt = 0;
        double turnEnd = 0;
    };

    void reach(double time, const Edge& by)
    {
        if (time < m_end)
            return;
        m_end = time;
        if (m_causes)
            m_causes->end = by;
    }

    double timeOf(const Edge& edge)
    {
        return edge.from == Edge::From::Command  ? m_moments[edge.place]
               : edge.from == Edge::From::Thread ? settled(edge.place).now
                                                 : m_eventsSet[edge.place];
    }

    void holdUp(ThreadState& thread, const Stall& stall)
    {
        for (const auto& edge : m_graph.edgesOf(stall))
            if (const double time = timeOf(edge) + edge.delay; time >= thread.now) {
                thread.now = time;
                thread.turnEnd = time;
                if (m_causes)
                    m_causes->stalls[static_cast<std::size_t>(&stall - m_graph.stalls.data())] = edge;
            }
    }

    ThreadState& settled(Index number)
    {
        auto& thread = m_threads[number];
        if (const auto* stall = std::exchange(thread.waiting, nullptr))
            holdUp(thread, *stall);
        return thread;
    }

    bool isUntraced(const Call& call) const
    {
        return call.start >= m_scenario.untraced.from && call.start < m_scenario.untraced.to;
    }

    const Stall* stallAt(Index call, bool inCall)
    {
        const auto& stalls = m_graph.stalls;
        return m_stall < stalls.size() && stalls[m_stall].call == call && stalls[m_stall].inCall == inCall
                   ? &stalls[m_stall++]
                   : nullptr;
    }

    void crossGap(ThreadState& thread, Index index, const Alteration& change)
    {
        const auto& call = m_trace.calls[index];
        const auto* stall = stallAt(index, false);
        const bool waits = stall && stall->certainty <= m_scenario.coupling;
        double gap = waits ? stall->own : static_cast<double>(call.start - thread.traceEnd);
        if (isUntraced(call) && thread.lastCall != none)
            gap =
                std::max(0.0, gap - static_cast<double>(m_graph.recordingCost + m_trace.ownTimeAfter(thread.lastCall)));
        if (change.hiddenShare > 0 && thread.lastEnqueued != none) {
            const double hidden = std::clamp(std::min(m_moments[thread.lastEnqueued], thread.now) - thread.enqueuedAt,
                                             0.0, gap * change.hiddenShare);
            gap -= hidden;
            thread.enqueuedAt += hidden;
        }
        thread.now += change.dropsGap ? 0 : gap * change.gapScale;
        if (waits)
            holdUp(thread, *stall);
        thread.now += change.hostMore;
        if (auto* driver = change.inDriver > 0 ? driverFor(call) : nullptr) {
            const double from = std::max(0.0, thread.now - change.inDriver);
            thread.now += driver->book(from, change.inDriver, none).start - from;
        }
    }

    /// What the call takes by itself.
    double lengthOf(const Call& call, const Stall* stall, const Alteration& change) const
    {
        double length = stall ? stall->own : static_cast<double>(m_graph.endOf(call) - m_trace.admittedAt(call));
        if (call.hasCommand()) {
            const auto& command = m_trace.commandOf(call);
            const auto& usual = m_graph.overheads[m_trace.deviceIndexOf(command)];
            if (isUntraced(call) && m_graph.isProfiled(command))
                length = std::max(length - static_cast<double>(usual.timing),
                                  std::min(length, static_cast<double>(usual.call)));
            const bool moves = m_trace.workOf(command).crossesTheLink();
            const auto enqueuing = static_cast<double>(moves ? usual.transferCall : usual.call);
            if (change.onlyEnqueues || (change.lane && !change.keepsWait && moves))
                length = stall ? enqueuing : std::min(length, enqueuing);
        }
        return std::min(change.callAtMost,
                        std::max(0.0, length - static_cast<double>(isUntraced(call) ? m_trace.clockCost : 0)));
    }

    /// Null unless the call has to find its driver free.
    Calendar* driverFor(const Call& call)
    {
        if (m_drivers.empty() || m_scenario.keepsTurns || !takesATurn(call))
            return nullptr;
        const auto process = m_trace.threads[static_cast<std::size_t>(call.thread)].process;
        return m_trace.processes[process].takesTurns ? &m_drivers[process] : nullptr;
    }

    /// A thread that queues is asleep, so it cannot slip in between two calls that follow each other closely.
    void awaitTurn(ThreadState& thread, const Call& call, double length)
    {
        if (auto* driver = driverFor(call)) {
            const double lead = thread.now - thread.turnEnd < shortestSleep ? thread.now - thread.turnEnd : 0;
            thread.now = driver->book(thread.now - lead, (lead + length) * m_graph.turnShare, none).start + lead;
            thread.turnEnd = thread.now + length;
        } else {
            thread.now += static_cast<double>(m_trace.admittedAt(call) - call.start);
        }
    }

    void runCall(Index index)
    {
        const auto& call = m_trace.calls[index];
        const auto number = static_cast<Index>(call.thread);
        const auto* altered = m_alterations.of(index);
        const auto& change = altered ? *altered : unaltered;
        const bool isNested = m_graph.isNested[index];
        auto& thread = isNested ? m_threads[number] : settled(number);
        const Stall* stall = nullptr;
        double length = 0;
        if (!isNested) {
            crossGap(thread, index, change);
            stall = stallAt(index, true);
            length = lengthOf(call, stall, change);
            if (!m_drivers.empty() && (!change.removes || change.keepsWait))
                awaitTurn(thread, call, length);
        }
        if (m_setter < m_eventsSet.size() && m_graph.eventSetters[m_setter] == index)
            m_eventsSet[m_setter++] = thread.now;
        if (call.hasCommand())
            m_moments[call.link] = thread.now;
        if (isNested)
            return;

        thread.traceEnd = m_graph.endOf(call);
        thread.lastCall = index;
        if (change.removes && !change.keepsWait) {
            if (stall && !call.hasCommand() && isWait(m_trace, call))
                m_dropped.push_back(stall);
            return;
        }
        thread.now += length;
        if (call.hasCommand() && !isWait(m_trace, call))
            std::tie(thread.lastEnqueued, thread.enqueuedAt) = std::pair(Index{call.link}, thread.now);
        if (stall && (!change.lane || change.keepsWait) && !(change.onlyEnqueues && !isWait(m_trace, call)) &&
            change.callAtMost == INFINITY)
            thread.waiting = stall;
    }

    /// On an out-of-order queue, a barrier takes the place of a wait that is dropped.
    void raiseBarriers(Index beforeCall)
    {
        for (; !m_dropped.empty() && m_dropped.front()->call < beforeCall; m_dropped.pop_front())
            for (const auto& edge : m_graph.edgesOf(*m_dropped.front()))
                if (const auto queue = static_cast<std::size_t>(m_trace.commands[edge.place].queue);
                    m_trace.queues[queue].outOfOrder)
                    m_barriers[queue] = std::max(m_barriers[queue], m_moments[edge.place]);
    }

    void runCommand(std::size_t place)
    {
        const auto& node = m_graph.commands[place];
        const auto& command = m_trace.commands[node.command];
        const auto& call = m_trace.calls[command.call];
        const auto* altered = m_alterations.of(command.call);
        const auto& change = altered ? *altered : unaltered;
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
        raiseBarriers(command.call);

        double before = m_barriers[static_cast<std::size_t>(command.queue)];
        double ready = m_moments[node.command] + (change.onlyEnqueues ? 0 : node.allocation) +
                       std::max(0.0, unprofiled(steadied(node.latency, usual.latency), usual.latency) -
                                         static_cast<double>(isRelieved ? usual.timing : 0));
        ready = std::max(ready, before > 0 ? before + gap : 0);
        std::optional<Edge> cause;
        for (const auto& edge : m_graph.edgesOf(place)) {
            const double time = timeOf(edge);
            before = std::max(before, time);
            if (const double after = time + unprofiled(steadied(edge.delay, usual.gap)) - event;
                after > ready && !change.lane) {
                ready = after;
                cause = edge;
            }
        }
        if (change.removes) {
            m_moments[node.command] = before;
            return;
        }
        double* lane =
            change.lane ? &m_lanes.try_emplace({Time{call.thread}, change.lane}, before).first->second : nullptr;
        ready = lane ? std::max(ready, *lane + gap) : ready;

        double run = isSteadied ? std::min(node.run, m_scenario.steadyLengths[command.work]) : node.run;
        run = std::max(change.commandAtLeast, std::min(change.commandAtMost, run) - change.commandLess) *
              change.commandScale;
        const double setup = change.onlyEnqueues ? 0 : node.setup;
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
            cause = booking.behind != none ? Edge{booking.behind, Edge::From::Command} : cause;
        }
        if (auto* driver = m_trace.workOf(command).blocking && !lane ? driverFor(call) : nullptr) {
            // It keeps the driver while it moves its data. Its call has booked the first part of that.
            const double held = end - std::max(before, m_moments[node.command]);
            const double from = end - held + static_cast<double>(usual.wake);
            const double start = driver->book(from, held * m_graph.turnShare, none).start;
            end += start - from;
            // And before that, while it waits for the commands ahead of it.
            driver->takeWhatIsFree(m_moments[node.command], start);
        }
        if (lane) // whatever follows the lanes waits for them all
            *lane = end;
        m_moments[node.command] = lane ? std::max(end, before) : end;
        reach(end, {node.command, Edge::From::Command});
        if (m_causes)
            m_causes->commands[node.command] = {std::llround(end - run), std::llround(end), cause};
    }

    const Graph& m_graph;
    const Trace& m_trace;
    const Scenario& m_scenario;
    Causes* m_causes;
    Alterations m_alterations;
    bool m_usesLanes;
    std::vector<double> m_moments; ///< by command: when it was enqueued, and once it has run, when it ended
    std::vector<double> m_eventsSet;
    std::vector<ThreadState> m_threads;
    std::vector<double> m_barriers; ///< by queue
    std::deque<const Stall*> m_dropped;
    std::map<std::pair<Time, std::uint8_t>, double> m_lanes;
    std::vector<Calendar> m_calendars;
    std::vector<Calendar> m_drivers; ///< by process
    std::size_t m_stall = 0;
    std::size_t m_setter = 0;
    double m_end = 0;
};

} // namespace

double replay(const Graph& graph, const Scenario& scenario, const std::vector<const Edit*>& edits, Causes* causes)
{
    return Replayer(graph, scenario, edits, causes).run();
}

void fitTurns(Graph& graph)
{
    if (graph.trace.turnWaits.empty())
        return;
    for (double step = 0.5; step > 0.01; step /= 2) {
        const bool isSlower = replay(graph) > inSeconds(graph.trace.duration);
        if (!isSlower && graph.turnShare == 1)
            return;
        graph.turnShare += isSlower ? -step : step;
    }
}

} // namespace clscope::trace
