#include "trace/read/device_clock.h"

namespace clscope::trace {
namespace {

constexpr std::size_t largestBatch = 256;
/// At 20 parts in a million, clocks drift by a microsecond in this time.
constexpr Time longestBatch = 50'000'000;

} // namespace

bool DeviceClock::add(Index command, const CommandPart& times)
{
    const auto& call = m_trace.calls[m_trace.commands[command].call];
    // The command cannot have taken longer than the host waited, beyond what rates and rounding explain.
    const double seen = times.untilSeen;
    const double whole = static_cast<double>(times.untilStart) + static_cast<double>(times.duration);
    if (!(seen >= 0 && seen < static_cast<double>(never - call.start) / 2 && whole <= seen * 1.02 + 20'000))
        return false;
    if (m_batch.size() == largestBatch || (!m_batch.empty() && call.start - m_batch.front().queued.from > longestBatch))
        flush();
    const Time latest = std::min<Time>(call.end, call.start + static_cast<Time>(seen - whole));
    m_batch.push_back({command, times, {call.start, std::max<Time>(call.start, latest)}});
    return true;
}

void DeviceClock::flush()
{
    if (m_batch.empty())
        return;
    const Word origin = m_batch.front().times.queued;
    const auto sinceOrigin = [origin](const Waiting& one) {
        return std::clamp(static_cast<Time>(one.times.queued - origin), -never, never);
    };
    Span offsets{-2 * never, 2 * never};
    for (const auto& one : m_batch)
        offsets = {std::max(offsets.from, one.queued.from - sinceOrigin(one)),
                   std::min(offsets.to, one.queued.to - sinceOrigin(one))};
    // Drivers stamp a command early in its call, so where the bounds are wide the truth lies near the lower.
    const Time offset = offsets.from + std::min<Time>(offsets.length() / 2, 2000);

    for (const auto& one : m_batch) {
        auto& command = m_trace.commands[one.command];
        const Time queued = std::clamp(sinceOrigin(one) + offset, one.queued.from, one.queued.to);
        command.start = std::min(never - 1, queued + static_cast<Time>(one.times.untilStart));
        command.end = std::min(never - 1, command.start + one.times.duration);
        command.timed = Timed::ByEvent;
        const auto delay = static_cast<float>(queued - one.queued.from);
        const bool inOrder =
            one.times.untilSubmit >= 0 && one.times.untilSubmit <= static_cast<float>(one.times.untilStart);
        if (m_queueTimes)
            m_queueTimes->push_back({command.call, delay, delay + (inOrder ? one.times.untilSubmit : 0)});
    }
    m_batch.clear();
}

} // namespace clscope::trace
