// Commands in the order in which the program enqueued them, with what each cost the program.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

struct Step {
    const Call& call;
    const Command& command;
    const Work& work;
    Time ready;         ///< when it could have begun: at its call, or at the end of the command before it on its queue
    bool behindUntimed; ///< a command without times may still have been running then
};

template <class Visit>
void forEachStep(const Trace& trace, const Span& span, Visit visit)
{
    struct QueueState {
        Time end = 0;
        bool hasUntimed = false;
    };
    std::vector<QueueState> queues(trace.queues.size());
    const auto [first, last] = trace.callsIn(span);
    for (auto i = first; i < last; ++i) {
        const auto& call = trace.calls[i];
        if (call.finishedQueue() != none)
            queues[call.finishedQueue()].hasUntimed = false;
        if (!call.hasCommand())
            continue;
        const auto& command = trace.commands[call.command()];
        const auto& work = trace.workOf(command);
        auto& queue = queues[static_cast<std::size_t>(command.queue)];
        visit(Step{call, command, work, std::max<Time>(call.start, std::min<Time>(queue.end, command.start)),
                   queue.hasUntimed});
        queue = {std::max<Time>(queue.end, command.end), command.timed == Timed::No && !work.blocking};
    }
}

/// When each thread was held up by a device.
class Waits {
public:
    explicit Waits(const Trace& trace);

    /// How much of the span the thread waited for. Asking in order of time is fastest.
    Time within(Index thread, const Span& span);
    /// What the command cost its thread: the call, and then any wait while the command had its turn.
    /// Event times alone would miss the staging that a driver does inside the call.
    Time costOf(const Step& step);
    /// Without device times, only a blocking call on an idle queue shows its cost.
    static bool hasKnownCost(const Step& step)
    {
        return step.command.timed != Timed::No || (step.work.blocking && !step.behindUntimed);
    }

private:
    const Trace& m_trace;
    std::vector<std::vector<Index>> m_calls; ///< by thread
    std::vector<std::size_t> m_cursors;
};

} // namespace clscope::trace
