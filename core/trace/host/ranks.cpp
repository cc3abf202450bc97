#include "trace/host/ranks.h"

namespace clscope::trace {

std::vector<RankLoad> loadsOf(const Trace& trace, const Span& span)
{
    std::vector<RankLoad> loads;
    for (Index part = 0; part < trace.parts.size() && trace.parts.size() > 1; ++part)
        loads.push_back({part});
    std::vector<Time> busyUntil(loads.size());
    const auto [first, last] = trace.callsIn(loads.empty() ? Span{0, 0} : span);
    for (auto i = first; i < last; ++i) {
        const auto& call = trace.calls[i];
        const auto part = trace.partOf(call);
        const Time end = std::max<Time>(call.end, call.hasCommand() ? trace.commandOf(call).end : 0);
        loads[part].inOpenCl += std::max<Time>(0, end - std::max<Time>(busyUntil[part], call.start));
        busyUntil[part] = std::max(busyUntil[part], end);
        if (call.hasCommand())
            loads[part].work = std::max(loads[part].work, end - std::max(span.from, trace.parts[part].span.from));
    }
    return loads;
}

Time medianOf(const std::vector<RankLoad>& loads, Time RankLoad::* measure)
{
    auto times = mapped(loads, measure);
    std::ranges::sort(times);
    return times[(times.size() - 1) / 2];
}

const RankLoad& slowestOf(const std::vector<RankLoad>& loads)
{
    const auto lead = [&](Time RankLoad::* measure) {
        return std::ranges::max(mapped(loads, measure)) - medianOf(loads, measure);
    };
    return *std::ranges::max_element(
        loads, {}, 2 * lead(&RankLoad::work) > lead(&RankLoad::inOpenCl) ? &RankLoad::work : &RankLoad::inOpenCl);
}

} // namespace clscope::trace
