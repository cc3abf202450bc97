// Puts one device's event times on the host's clock.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

/// Drivers seldom tell the offset between the clocks. But a command is queued within its call, and ends before the
/// host sees that it has, so each one bounds it. Clocks drift, so the offset is found afresh for each short batch.
class DeviceClock {
public:
    /// `queueTimes` may be null.
    DeviceClock(Trace& trace, std::vector<QueueTimes>* queueTimes) : m_trace(trace), m_queueTimes(queueTimes) {}

    /// False if the times cannot be true. The command gets them by the next flush.
    bool add(Index command, const CommandPart& times);
    void flush();

private:
    struct Waiting {
        Index command;
        CommandPart times;
        Span queued; ///< the host's times between which it was queued
    };

    Trace& m_trace;
    std::vector<QueueTimes>* m_queueTimes;
    std::vector<Waiting> m_batch;
};

} // namespace clscope::trace
