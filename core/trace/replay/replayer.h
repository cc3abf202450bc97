// The steps of a replay. Whoever takes them chooses their order.
#pragma once

#include "trace/replay/calendar.h"
#include "trace/replay/changes.h"

#include <deque>

namespace clscope::trace {

/// Each thread's calls are approached and made in their order. A command is run after its call and all that it follows.
/// A wait is settled when its thread is next needed, by which time its commands must have been run.
class Replayer {
public:
    Replayer(const Graph& graph, const Scenario& scenario, const std::vector<const Edit*>& edits, Causes* causes);

    /// Takes its thread through the gap before the call.
    void approach(Index call);
    void make(Index call);
    /// `place` is among the graph's commands.
    void runCommand(std::size_t place);
    /// The program's duration, in seconds.
    double finish();

    // For threads that run ahead of each other, and hold each other up.

    /// When the thread's last call returns, or once it has approached another, when that begins.
    double timeOf(Index thread) { return settled(thread).now; }
    void delay(Index thread, double until) { m_threads[thread].now = std::max(m_threads[thread].now, until); }
    /// From here on, a gap that waited for a thread waits until that left the call which it was in then.
    void keepReturnTimes() { m_returns.resize(m_trace.calls.size()); }
    void noteReturn(Index call) { m_returns[call] = timeOf(static_cast<Index>(m_trace.calls[call].thread)); }
    /// The earliest that it can start.
    double dueTimeOf(std::size_t place);
    /// What the call, or the gap before it, waits for.
    std::span<const Edge> awaitedAt(Index call, bool inCall);
    /// What the thread's last call still waits for.
    std::span<const Edge> awaitedBy(Index thread) const;
    const Alteration& changeOf(Index call) const
    {
        const auto* altered = m_alterations.of(call);
        return altered ? *altered : unaltered;
    }

private:
    struct ThreadState {
        double now = 0;
        Time traceEnd = 0;
        Index lastCall = none;
        const Stall* waiting = nullptr;
        Index lastEnqueued = none; ///< the last command that it did not wait for in the same call
        double enqueuedAt = 0;
        double spared = 0; ///< what is yet to be taken out of its gaps
    };
    /// On an out-of-order queue, a barrier takes the place of a wait that is dropped.
    struct Barriers {
        std::deque<std::pair<Index, Index>> ahead; ///< each wait, with a command that it was for
        double passedAt = 0;
    };

    static constexpr Alteration unaltered{};

    void reach(double time, const Edge& by);
    double timeOf(const Edge& edge);
    void holdUp(ThreadState& thread, const Stall& stall);
    ThreadState& settled(Index number);
    bool isUntraced(const Call& call) const
    {
        return call.start >= m_scenario.untraced.from && call.start < m_scenario.untraced.to;
    }
    const Stall* stallAt(Index call, bool inCall);
    /// What is left of its time to allocate or free, without our timing and with the cache as warm as it now is.
    double relieved(const Call& call, double allocating) const;
    /// What the call takes by itself.
    double lengthOf(const Call& call, const Stall* stall, const Alteration& change) const;
    double barrierBefore(const Command& command);

    const Graph& m_graph;
    const Trace& m_trace;
    const Scenario& m_scenario;
    Causes* m_causes;
    Alterations m_alterations;
    Warming m_warming;
    bool m_usesLanes;
    std::vector<double> m_moments; ///< by command: when it was enqueued, and once it has run, when it ended
    std::vector<double> m_returns; ///< by call; may be empty
    std::vector<double> m_eventsSet;
    std::vector<ThreadState> m_threads;
    std::vector<Barriers> m_barriers; ///< by queue
    std::map<std::pair<Time, std::uint8_t>, double>
        m_lanes; ///< by thread and lane; 0 is for those that keep their order
    std::vector<Calendar> m_calendars;
    std::size_t m_stall = 0;
    std::pair<Word, Word> m_free; ///< the places between that stall and the one before it
    std::size_t m_setter = 0;
    double m_end = 0;
};

} // namespace clscope::trace
