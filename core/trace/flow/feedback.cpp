#include "trace/flow/feedback.h"

#include "trace/flow/parts.h"

namespace clscope::trace {

void FeedbackFinder::take(const Call& call)
{
    if (!call.hasCommand() || !m_trace.commandOf(call).moves)
        return;
    const auto& command = m_trace.commandOf(call);
    const auto& work = m_trace.workOf(command);
    const bool isMap = call.info().action == Action::Map;
    if (!work.crossesTheLink() && !isMap)
        return;
    auto& filled = m_filled[m_trace.queues[static_cast<std::size_t>(command.queue)].process];
    const auto& move = m_trace.moves[command.data];
    const Range host{.offset = hostAddressOf(move), .size = work.bytes};
    if (host.size == 0)
        return;
    if (work.direction != Direction::Upload) {
        forget(filled, host);
        // A map that invalidates brings nothing, and nor does that of a new buffer.
        if (work.crossesTheLink() && !(isMap && command.firstUse))
            filled[host.offset] = {host.size, command.call};
        return;
    }
    std::optional<Index> latest;
    overlapping(filled, host, [&](Word, const Filled& one) {
        latest = std::max(latest.value_or(0), one.call);
        return false;
    });
    if (latest && !(move.map == none && host.size <= fewBytes && resetsAFlag(call, move.hashes)))
        m_found.push_back({command.call, *latest});
}

Word FeedbackFinder::hostAddressOf(const Move& move) const
{
    if (move.map == none)
        return move.host;
    const auto& map = m_trace.commandOf(m_trace.calls[move.map]);
    return map.moves ? m_trace.moves[map.data].host : 0;
}

void FeedbackFinder::forget(std::map<Word, Filled>& filled, const Range& host)
{
    const Word end = host.offset + host.size;
    std::map<Word, Filled> rests;
    overlapping(filled, host, [&](Word start, const Filled& one) {
        if (start < host.offset)
            rests[start] = {host.offset - start, one.call};
        if (start + one.size > end)
            rests[end] = {start + one.size - end, one.call};
        return true;
    });
    filled.merge(rests);
}

bool FeedbackFinder::resetsAFlag(const Call& call, const Hashes& hashes)
{
    auto& last = m_lastSent.try_emplace(call.site, hashes.sampled).first->second;
    return std::exchange(last, hashes.sampled) == hashes.sampled && hashes.sampled != 0;
}

} // namespace clscope::trace
