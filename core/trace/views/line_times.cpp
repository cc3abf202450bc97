#include "trace/views/line_times.h"

#include "trace/host/host_time.h"

#include <cmath>

namespace clscope::trace {

LineTimes lineTimesOf(const Trace& trace, const Summary& bySite)
{
    LineTimes times;
    for (const auto& row : bySite.calls)
        if (const auto& site = trace.sites[row.site]; !site.file.empty())
            times[site.file][site.line].inOpenCl += std::llround(1e9 * row.seconds().value_or(0));
    for (const auto& [stack, time] : timesByStack(trace, {bySite.span}))
        if (const auto& frame = trace.stacks.top(trace.stacks.ownPart(stack)); !frame.file.empty())
            times[frame.file][frame.line].computing += time;
    return times;
}

} // namespace clscope::trace
