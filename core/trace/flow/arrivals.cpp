#include "trace/flow/arrivals.h"

namespace clscope::trace {
namespace {

constexpr std::size_t mostArriving = 256;

} // namespace

void Arrivals::expect(const Call& call, Word host, Bytes size, Index writes)
{
    const auto& command = m_trace.commandOf(call);
    const bool isPlainRead = call.info().action == Action::Read && size != everywhere;
    std::erase_if(m_arriving, [&](const Arriving& one) {
        const auto& earlier = m_trace.commandOf(m_trace.calls[one.call]);
        const bool isSameQueue =
            earlier.queue == command.queue && !m_trace.queues[static_cast<std::size_t>(command.queue)].outOfOrder;
        if (m_waits.isKnownDone(one.call))
            return true;
        if (!isSameQueue || (size != everywhere && (one.host != host || one.size != size)))
            return false;
        // The later stands for it from now on.
        if (isPlainRead && one.isUnseen && one.call > m_lastLook &&
            m_trace.calls[one.call].info().action == Action::Read)
            neverSeen.push_back(one.call);
        return true;
    });
    if (m_arriving.size() == mostArriving) // the oldest then stands for all of the host's memory, until this is done
        m_arriving.front() = {m_trace.indexOf(call), 0, everywhere};
    else
        m_arriving.push_back({m_trace.indexOf(call), size == everywhere ? 0 : host, size, true, writes});
}

bool Arrivals::Arriving::overlaps(Word from, Bytes length) const
{
    return length == everywhere || (host < from + length && (size == everywhere || from < host + size));
}

Index Arrivals::downloadReturnedBy(const Command& upload, Index writes) const
{
    const auto& move = m_trace.moves[upload.data];
    const auto isThere = [&](const Arriving& one) {
        return !m_waits.isKnownDone(one.call) && one.overlaps(move.host, move.target.size);
    };
    if (!move.target.exact || move.target.memory == none || m_waits.sharesWithHost(upload) ||
        m_trace.queues[static_cast<std::size_t>(upload.queue)].outOfOrder ||
        std::ranges::count_if(m_arriving, isThere) != 1)
        return none;
    const auto& arriving = *std::ranges::find_if(m_arriving, isThere);
    const auto& download = m_trace.commandOf(m_trace.calls[arriving.call]);
    return arriving.host == move.host && arriving.size == move.target.size && arriving.call > m_lastLook &&
                   download.queue == upload.queue && m_trace.moves[download.data].source == move.target &&
                   arriving.writes == writes
               ? arriving.call
               : none;
}

bool Arrivals::isUnsettled(Word host, Bytes size)
{
    bool unsettled = false;
    for (auto& one : m_arriving)
        if (!m_waits.isKnownDone(one.call) && one.overlaps(host, size)) {
            one.isUnseen = false;
            unsettled = true;
        }
    return unsettled;
}

} // namespace clscope::trace
