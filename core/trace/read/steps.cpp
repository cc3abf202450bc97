#include "trace/read/steps.h"

namespace clscope::trace {

Waits::Waits(const Trace& trace) : m_trace(trace), m_calls(trace.threads.size()), m_cursors(trace.threads.size())
{
    for (Index i = 0; i < trace.calls.size(); ++i)
        if (isWait(trace, trace.calls[i]))
            m_calls[static_cast<std::size_t>(trace.calls[i].thread)].push_back(i);
}

Time Waits::within(Index thread, const Span& span)
{
    const auto& waits = m_calls[thread];
    const auto spanOf = [&](Index call) { return waitingSpanOf(m_trace, m_trace.calls[call]); };
    const auto isOver = [&](Index call) { return spanOf(call).to <= span.from; };
    // The first wait that ends within or after the span is usually the last one asked for, or the next.
    auto& at = m_cursors[thread];
    for (int tries = 0; tries < 3 && at < waits.size() && isOver(waits[at]); ++tries)
        ++at;
    if ((at < waits.size() && isOver(waits[at])) || (at > 0 && !isOver(waits[at - 1])))
        at = static_cast<std::size_t>(std::partition_point(waits.begin(), waits.end(), isOver) - waits.begin());

    Time waited = 0;
    for (auto i = at; i < waits.size() && m_trace.calls[waits[i]].start < span.to; ++i)
        waited += std::max<Time>(0, span.overlap(spanOf(waits[i])));
    return std::min(waited, std::max<Time>(0, span.length()));
}

Time Waits::costOf(const Step& step)
{
    const auto call = step.call.span();
    // A call that returned only after its command's turn came spent the time before that on earlier commands.
    const Time inCall = step.ready < call.to ? call.to - step.ready : call.length();
    if (step.work.blocking)
        return hasKnownCost(step) ? inCall : 0;
    return inCall + within(static_cast<Index>(step.call.thread), {std::max(step.ready, call.to), step.command.end});
}

} // namespace clscope::trace
