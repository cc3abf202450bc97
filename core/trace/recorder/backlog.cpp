#include "trace/recorder/backlog.h"

#include <utility>

namespace clscope::recorder {
namespace {

constexpr std::size_t collectEvery = 256;
/// How far an out-of-order queue is searched past commands that are not done, so that a wait stays cheap.
constexpr std::size_t mostUnfinished = 64;

/// False if the driver gives none.
bool storeTimes(const Pending& pending, std::uint64_t seen)
{
    std::array<cl_ulong, 4> times{};
    const auto query = REAL(clGetEventProfilingInfo);
    for (cl_uint i = 0; i < times.size(); ++i)
        if (query(pending.event, CL_PROFILING_COMMAND_QUEUED + i, sizeof(cl_ulong), &times[i], nullptr) != CL_SUCCESS)
            return false;
    const auto [queued, submitted, started, ended] = times;
    if (started < queued || ended < started)
        return false;
    auto& part = *pending.part;
    part.untilStart = started - queued;
    part.duration = static_cast<std::int64_t>(ended - started);
    part.untilSubmit = static_cast<float>(std::clamp(submitted, queued, started) - queued);
    part.untilSeen = static_cast<float>(seen - pending.callStart);
    publish(part.queued, Word{queued});
    if (pending.likeness)
        pending.likeness->lastDuration = ended - started;
    if (pending.duration)
        *pending.duration = ended - started;
    return true;
}

/// False if the command is not done yet. `seen` is a time after those that are known to be done.
bool takeTimes(const Pending& pending, bool knownDone, std::uint64_t seen)
{
    if (knownDone && storeTimes(pending, seen))
        return true;
    const auto status = ask<cl_int>(REAL(clGetEventInfo), pending.event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (status < 0)
        pending.part->duration = status;
    else if (status == CL_COMPLETE)
        storeTimes(pending, now());
    return status <= CL_COMPLETE;
}

} // namespace

void Backlog::add(Pending pending)
{
    const std::lock_guard lock(m_mutex);
    m_pending.push_back(std::move(pending));
    m_size.store(m_pending.size(), std::memory_order_relaxed);
    if (++m_added % collectEvery == 0)
        collect();
}

void Backlog::collect(std::uint64_t finishedBefore)
{
    if (m_size.load(std::memory_order_relaxed) == 0)
        return;
    // If another thread is at it, we do not wait for that either. It will go round once more.
    for (m_isDue = true; m_isDue;) {
        const std::unique_lock lock(m_mutex, std::try_to_lock);
        if (!lock || m_collecting)
            return;
        m_isDue = false;
        m_collecting = true;
        collectUpTo(m_outOfOrder ? mostUnfinished : 0, finishedBefore);
        m_collecting = false;
        m_size.store(m_pending.size(), std::memory_order_relaxed);
    }
}

void Backlog::collectOnceDone()
{
    std::vector<cl_event> events;
    {
        const std::lock_guard lock(m_mutex);
        for (auto& one : m_pending)
            if ((m_outOfOrder || &one == &m_pending.back()) && !std::exchange(one.callsBack, true))
                REAL(clRetainEvent)(events.emplace_back(one.event));
    }
    for (auto* event : events) {
        REAL(clSetEventCallback)(
            event, CL_COMPLETE, [](cl_event, cl_int, void* backlog) { static_cast<Backlog*>(backlog)->collect(); },
            this);
        REAL(clReleaseEvent)(event);
    }
}

void Backlog::collectUpTo(std::size_t unfinished, std::uint64_t finishedBefore)
{
    const auto seen = now();
    // By index, because a callback may add to the backlog meanwhile.
    for (std::size_t at = 0; at <= unfinished && at < m_pending.size();) {
        if (!takeTimes(m_pending[at], m_pending[at].callStart < finishedBefore, seen)) {
            ++at;
            continue;
        }
        auto* event = m_pending[at].event;
        if (at == 0)
            m_pending.pop_front();
        else
            m_pending.erase(m_pending.begin() + static_cast<std::ptrdiff_t>(at));
        REAL(clReleaseEvent)(event);
    }
}

void Backlog::withHoldOn(cl_event event, const std::function<void(bool held)>& use)
{
    const std::lock_guard lock(m_mutex);
    use(std::ranges::any_of(m_pending.rbegin(), m_pending.rend(),
                            [&](const Pending& one) { return one.event == event; }));
}

} // namespace clscope::recorder
