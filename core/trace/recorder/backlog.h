// The events that we hold on one queue, until their commands are done and their times are in the trace.
#pragma once

#include "trace/recorder/loader.h"

#include <deque>
#include <functional>
#include <mutex>

namespace clscope::recorder {

/// What is known of commands that are alike, such as the launches of one kernel at one size.
struct Likeness {
    std::atomic<Word> key{0};
    std::atomic<std::uint64_t> seen{0};
    std::atomic<std::uint64_t> lastDuration{0};
};

struct Pending {
    cl_event event;
    CommandPart* part;
    std::shared_ptr<void> block; ///< keeps `part` mapped
    std::uint64_t callStart;
    Likeness* likeness; ///< null unless the queue is sampled
    std::atomic<std::uint64_t>* duration;
    bool callsBack = false;
};

class Backlog {
public:
    void setOutOfOrder(bool outOfOrder) { m_outOfOrder = outOfOrder; }
    bool isOutOfOrder() const { return m_outOfOrder; }
    /// Commands may wait for ever on a user event. Past a bound, further ones go untimed.
    bool isFull() const { return m_size >= 1 << 18; }
    /// Takes over one reference to the event. Collects now and then, for a program that seldom waits.
    void add(Pending pending);
    /// Takes the times of the commands that are done. It never waits. Those enqueued before `finishedBefore` are known
    /// to be done, which spares a query.
    void collect(std::uint64_t finishedBefore = 0);
    /// Has the driver call back for that, as the commands end.
    void collectOnceDone();
    /// Calls `use` with whether we hold the event, while that cannot change.
    void withHoldOn(cl_event event, const std::function<void(bool held)>& use);

private:
    void collectUpTo(std::size_t unfinished, std::uint64_t finishedBefore);

    std::recursive_mutex m_mutex; ///< releasing an event may run a callback that calls OpenCL
    std::deque<Pending> m_pending;
    std::atomic<std::size_t> m_size{0};
    std::size_t m_added = 0;
    bool m_outOfOrder = false;
    bool m_collecting = false;
    std::atomic<bool> m_isDue{false}; ///< a collection has been asked for since the last began
};

} // namespace clscope::recorder
