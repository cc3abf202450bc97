#include "trace/recorder/host_work.h"

#include "trace/recorder/queues.h"

#include <utility>

namespace clscope::recorder {
namespace {

constexpr std::uint64_t longGap = 200'000;
constexpr std::uint64_t shortestSleep = 50'000;

std::uint64_t processorTime()
{
    timespec time{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + static_cast<std::uint64_t>(time.tv_nsec);
}

void measureThread(Thread& thread, std::uint64_t time)
{
    thread.measuredAt = time;
    thread.processorTimeThen = processorTime();
}

/// When the wait began that ends with this call; 0 if none does.
std::uint64_t waitStartOf(const Call& call)
{
    if (call.info.action == Action::Finish || call.info.action == Action::WaitForEvents || call.get<cl_bool>('b'))
        return call.start;
    auto& since = call.thread.pollingSince;
    const auto status = polledStatus(call);
    if (status > CL_COMPLETE) {
        since = since ? since : call.start;
        return 0;
    }
    const auto start = std::exchange(since, 0);
    return status ? start : 0;
}

} // namespace

bool mayHaveSlept(const Thread& thread, std::uint64_t time)
{
    return hasThreads() && time - thread.callEnd >= shortestSleep;
}

void noteHostWork(Thread& thread, bool enqueues)
{
    const bool endsIdleness = enqueues && thread.waitEnd;
    if (!endsIdleness && !hasThreads())
        return;
    const auto time = thread.clock.read();
    if ((endsIdleness && time - std::exchange(thread.waitEnd, 0) >= longGap) || mayHaveSlept(thread, time)) {
        const auto [since, before] = std::pair(thread.measuredAt, thread.processorTimeThen);
        measureThread(thread, time);
        if (since)
            thread.output.note(NoteKind::HostWork, {thread.processorTimeThen - before, time - since});
    }
}

void noteSleepWithin(Thread& thread, std::uint64_t start, std::uint64_t end)
{
    if (end - start >= shortestSleep && hasThreads())
        measureThread(thread, end);
}

void rememberWait(const Call& call)
{
    const auto start = waitStartOf(call);
    // A short wait may follow a long one, as a small read follows a kernel's clFinish.
    if (start && (call.end - start >= longGap || call.end - call.thread.longWaitEnd < longGap)) {
        call.thread.longWaitEnd = call.end - start >= longGap ? call.end : call.thread.longWaitEnd;
        call.thread.waitEnd = call.end;
        measureThread(call.thread, call.end);
    } else {
        noteSleepWithin(call.thread, call.start, call.end);
    }
}

} // namespace clscope::recorder
