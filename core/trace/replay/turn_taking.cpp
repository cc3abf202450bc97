#include "trace/replay/turn_taking.h"

#include "trace/read/turns.h"
#include "trace/replay/replayer.h"

#include <queue>
#include <random>

namespace clscope::trace {
namespace {

/// Who wins a turn is chance. A long trace evens that out by itself, and a short one is replayed several times.
constexpr std::size_t enoughCalls = 250'000;
constexpr std::size_t mostRounds = 6;

/// Takes whatever is due first: a thread's next step, or the first command of a queue.
class TurnTaker {
public:
    TurnTaker(const Graph& graph, Replayer& replayer, std::size_t seed)
        : m_graph(graph), m_trace(graph.trace), m_turns(*graph.turns), m_replayer(replayer), m_random(seed),
          m_threads(mapped(m_turns.firstCalls, [](Index call) { return ThreadState{call}; })),
          m_drivers(m_trace.processes.size()), m_queues(m_trace.queues.size()),
          m_isOver(m_trace.calls.size() + m_trace.commands.size())
    {
        replayer.keepReturnTimes();
    }

    void run()
    {
        for (Index thread = 0; thread < m_threads.size(); ++thread)
            plan({false, thread});
        while (!m_agenda.empty()) {
            const auto [time, actor] = m_agenda.top();
            m_agenda.pop();
            actor.isQueue ? runFirstOf(actor.number) : step(actor.number, time);
            while (!m_freed.empty()) {
                const auto freed = m_freed.back();
                m_freed.pop_back();
                plan(freed);
            }
        }
    }

private:
    enum class Stage { Before, Asking, Inside };
    struct ThreadState {
        Index call;
        Stage stage = Stage::Before;
    };
    struct Driver {
        Index holder = none;
        double freedAt = 0;
        std::deque<Index> sleepers;
    };
    struct Actor {
        bool isQueue;
        Index number;
        auto operator<=>(const Actor&) const = default;
    };
    using Appointment = std::pair<double, Actor>;
    /// A call's return, or after all of those, a command's run.
    using Milestone = std::size_t;

    Milestone runOf(Index command) const { return m_trace.calls.size() + command; }

    void reach(Milestone milestone)
    {
        m_isOver[milestone] = true;
        while (const auto waiter = m_waiters.extract(milestone))
            m_freed.push_back(waiter.mapped());
    }

    /// False if all is over that the edges come from. If it is `enqueuing`, their commands need only be enqueued.
    bool hasToWait(const Actor& actor, std::span<const Edge> edges, bool enqueuing = false)
    {
        for (const auto& edge : edges) {
            const Milestone milestone = edge.from == Edge::From::Thread ? edge.place
                                        : enqueuing                     ? m_trace.commands[edge.place].call
                                                                        : runOf(edge.place);
            if (edge.from != Edge::From::Bystander && !m_isOver[milestone] &&
                !(enqueuing && milestone == m_threads[actor.number].call)) {
                m_waiters.emplace(milestone, actor);
                return true;
            }
        }
        return false;
    }

    /// All that a call needs before it begins came earlier in the trace, so some thread can always go on.
    bool hasToWaitBefore(const Actor& actor, const Call& call)
    {
        return hasToWait(actor, m_replayer.awaitedAt(m_trace.indexOf(call), false)) ||
               hasToWait(actor, m_replayer.awaitedAt(m_trace.indexOf(call), true), true) ||
               (call.hasCommand() && hasToWait(actor, m_graph.edgesOf(m_turns.nodes[call.link]), true));
    }

    /// Puts its next step on the agenda, or else has it wait for what that lacks.
    void plan(const Actor& actor)
    {
        if (actor.isQueue) {
            const auto& queue = m_queues[actor.number];
            if (!queue.empty() && !hasToWait(actor, m_graph.edgesOf(queue.front())))
                m_agenda.emplace(m_replayer.dueTimeOf(queue.front()), actor);
            return;
        }
        auto& thread = m_threads[actor.number];
        while (thread.stage == Stage::Before) {
            if (thread.call == none || hasToWaitBefore(actor, m_trace.calls[thread.call]))
                return;
            m_replayer.approach(thread.call);
            thread.stage = Stage::Asking;
            // One that concerns nobody else need not keep its place in time.
            if (turnFor(actor.number) == Turn::None && m_replayer.awaitedAt(thread.call, true).empty()) {
                make(thread);
                leaveCall(thread);
            }
        }
        if (!hasToWait(actor, m_replayer.awaitedBy(actor.number)))
            m_agenda.emplace(m_replayer.timeOf(actor.number) - leadOf(thread), actor);
    }

    void runFirstOf(Index queue)
    {
        const auto node = m_queues[queue].front();
        m_queues[queue].pop_front();
        m_replayer.runCommand(node);
        reach(runOf(m_graph.commands[node].command));
        plan({true, queue});
    }

    void step(Index number, double now)
    {
        auto& thread = m_threads[number];
        const auto turn = turnFor(number);
        if ((turn == Turn::Passes || (turn == Turn::Holds && thread.stage == Stage::Asking)) && !enterDriver(number))
            return;
        if (turn == Turn::Passes || (turn == Turn::Holds && thread.stage == Stage::Inside))
            leaveDriver(number, std::max(now, m_replayer.timeOf(number)));
        thread.stage == Stage::Asking ? make(thread) : leaveCall(thread);
        plan({false, number});
    }

    void make(ThreadState& thread)
    {
        m_replayer.make(thread.call);
        thread.stage = Stage::Inside;
        if (const auto& call = m_trace.calls[thread.call]; call.hasCommand()) {
            const auto queue = static_cast<Index>(m_trace.commandOf(call).queue);
            m_queues[queue].push_back(m_turns.nodes[call.link]);
            if (m_queues[queue].size() == 1)
                plan({true, queue});
        }
    }

    void leaveCall(ThreadState& thread)
    {
        m_replayer.noteReturn(thread.call);
        reach(thread.call);
        thread = {m_turns.nextCalls[thread.call]};
    }

    Turn turnFor(Index thread) const
    {
        const auto call = m_threads[thread].call;
        const auto& change = m_replayer.changeOf(call);
        if (!m_trace.processes[m_trace.threads[thread].process].takesTurns || m_graph.isNested[call] || change.isGone())
            return Turn::None;
        return change.removes ? Turn::Passes : turnOf(m_trace, m_trace.calls[call]);
    }

    /// For how long before its call it needs the driver.
    double leadOf(const ThreadState& thread) const
    {
        return thread.stage == Stage::Asking ? m_replayer.changeOf(thread.call).inDriver : 0;
    }

    /// False if it has to sleep. What waking takes is within the lengths of the traced calls, so none is added.
    bool enterDriver(Index thread)
    {
        auto& driver = m_drivers[m_trace.threads[thread].process];
        if (driver.holder != none) {
            driver.sleepers.push_back(thread);
            return false;
        }
        driver.holder = thread;
        m_replayer.delay(thread, driver.freedAt + leadOf(m_threads[thread]));
        return true;
    }

    void leaveDriver(Index thread, double now)
    {
        auto& driver = m_drivers[m_trace.threads[thread].process];
        driver.holder = none;
        driver.freedAt = now;
        if (driver.sleepers.empty())
            return;
        const bool wakesInTime =
            std::bernoulli_distribution(m_turns.handovers[m_trace.calls[m_threads[thread].call].function])(m_random);
        m_agenda.emplace(now + (wakesInTime ? 0 : wakingTime), Actor{false, driver.sleepers.front()});
        driver.sleepers.pop_front();
    }

    const Graph& m_graph;
    const Trace& m_trace;
    const Turns& m_turns;
    Replayer& m_replayer;
    std::mt19937_64 m_random;
    std::vector<ThreadState> m_threads;
    std::vector<Driver> m_drivers;           ///< by process
    std::vector<std::deque<Index>> m_queues; ///< the nodes that are enqueued, and have not run
    std::vector<bool> m_isOver;              ///< by milestone
    std::priority_queue<Appointment, std::vector<Appointment>, std::greater<>> m_agenda;
    std::multimap<Milestone, Actor> m_waiters;
    std::vector<Actor> m_freed; ///< from their waits, and not yet planned
};

} // namespace

double replayTakingTurns(const Graph& graph, const Scenario& scenario, const std::vector<const Edit*>& edits,
                         Causes* causes)
{
    const auto rounds = causes ? 1 : std::clamp<std::size_t>(enoughCalls / graph.trace.calls.size(), 1, mostRounds);
    double seconds = 0;
    for (std::size_t round = 0; round < rounds; ++round) {
        Replayer replayer(graph, scenario, edits, causes);
        TurnTaker(graph, replayer, round).run();
        seconds += replayer.finish();
    }
    return seconds / static_cast<double>(rounds);
}

} // namespace clscope::trace
