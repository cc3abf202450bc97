// Which waits a program needs. It is given the calls in order.
#pragma once

#include "trace/flow/data_flow.h"

namespace clscope::trace {

class WaitAudit {
public:
    explicit WaitAudit(const Trace& trace);

    void take(const Call& call);
    std::vector<bool> needed() { return std::move(m_needed); }

    /// Whether the program has waited for the command of this call.
    bool isKnownDone(Index call) const;
    /// Whether the host, or another API, can see or change what the command touches, with no further command.
    bool sharesWithHost(const Command& command) const;
    /// Whether its wait list has a user event, or a command of another queue that may not be done.
    bool followsOtherQueues(const Call& call) const;
    bool isMapped(Index memory) const { return m_mappings[memory] > 0; }

private:
    /// Commands are named by their calls, plus one, so that 0 is none.
    struct Wait {
        Index reach; ///< the last command that it covers
        Index call;
    };
    /// A queue's commands of some kind. The last may touch another part, and so does not stand for the earlier ones.
    struct Latest {
        Index command = 0;
        Index awaited = 0; ///< the last before it that a wait had reached

        void add(Index next, Index reached) { *this = {next, command <= reached ? command : awaited}; }
    };
    struct QueueState {
        Index last = 0;
        Index lastForHost = 0; ///< the last that the host has a stake in, and did not block for
        Latest addressed;      ///< those that touched SVM or USM
        Index reached = 0;     ///< by any wait
        Index done = 0;
        std::vector<Wait> waits; ///< since the last that is known to be needed
        Wait kept{};             ///< the last of the firm ones that was relied on
        std::vector<Wait> firm;  ///< the last two that are needed or blocking
    };
    struct LastUse {
        Index queue;
        Latest any;
        Latest write;
    };

    /// Whether it asks for the status of commands that were waited for. Without that wait it would get another answer.
    bool checksOutcomes(const Call& call);
    void enqueue(const Call& call);
    void touch(const Call& call, const Range& range, bool writes);
    /// The call relies on that command's being done. False if no wait has made sure of that.
    bool relyOn(const Call& call, Index queue, Index command);
    void relyOn(const Call& call, Index queue, const Latest& latest);
    bool coversEarlier(const Call& wait, Index queue) const;
    bool followsByEvent(const Call& call, Index queue, Index command) const;
    void waitFor(const Call& call, Index queue, Index reach, bool needed);
    void waitForEvents(const Call& call);

    const Trace& m_trace;
    std::vector<bool> m_needed;
    std::vector<QueueState> m_queues;
    std::vector<std::vector<LastUse>> m_uses;            ///< by memory
    std::vector<int> m_mappings;                         ///< by memory
    std::map<std::pair<Time, Index>, Index> m_delivered; ///< by thread and queue
    Index m_lastForHost = none;                          ///< its call, on any queue
    std::map<Index, Index> m_unknown;                    ///< by queue: the last command that may pass data to any other
};

} // namespace clscope::trace
