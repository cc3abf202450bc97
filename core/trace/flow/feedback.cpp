#include "trace/flow/feedback.h"

#include "trace/flow/parts.h"

namespace clscope::trace {

void FeedbackFinder::take(const Call& call)
{
    if (const auto* made = copiedFromHostBy(m_trace, call))
        return upload(call, {.offset = made->host, .size = made->bytes}, made->hashes);
    if (!call.hasCommand() || !m_trace.commandOf(call).moves)
        return;
    const auto& command = m_trace.commandOf(call);
    const auto& work = m_trace.workOf(command);
    const bool isMap = call.info().action == Action::Map;
    if (!work.crossesTheLink() && !isMap)
        return;
    const auto& move = m_trace.moves[command.data];
    const Range host{.offset = hostAddressOf(m_trace, move), .size = work.bytes};
    if (host.size == 0)
        return;
    if (work.direction == Direction::Upload) // an unmap keeps what the host left alone, so it is never only a reset
        return upload(call, host, move.map == none ? move.hashes : Hashes());
    cutOut(filledFor(call), host, [](Word, const Filled&) {});
    // A map that invalidates brings nothing, and nor does that of a new buffer.
    if (work.crossesTheLink() && !(isMap && command.firstUse))
        filledFor(call)[host.offset] = {host.size, command.call};
}

void FeedbackFinder::upload(const Call& call, const Range& host, const Hashes& hashes)
{
    std::optional<Index> latest;
    overlapping(filledFor(call), host, [&](Word, const Filled& one) {
        latest = std::max(latest.value_or(0), one.call);
        return false;
    });
    if (latest && !(host.size <= fewBytes && resetsAFlag(call, host.offset, hashes)))
        m_found.push_back({m_trace.indexOf(call), *latest});
}

std::map<Word, FeedbackFinder::Filled>& FeedbackFinder::filledFor(const Call& call)
{
    return m_filled[m_trace.threads[static_cast<std::size_t>(call.thread)].process];
}

bool FeedbackFinder::resetsAFlag(const Call& call, Word address, const Hashes& hashes)
{
    const std::pair sent(address, hashes.sampled);
    auto& last = m_lastSent.try_emplace(call.site, sent).first->second;
    return std::exchange(last, sent) == sent && hashes.sampled != 0;
}

} // namespace clscope::trace
