#include "trace/read/turns.h"

#include "trace/read/distribution.h"

namespace clscope::trace {
namespace {

constexpr std::size_t leastEvidence = 16;

/// By process, in the order in which they ended. None for a process with one thread, or with a CPU device, where it is
/// the cores that threads queue for.
std::vector<std::vector<Index>> contendersOf(const Trace& trace)
{
    std::vector<int> threads(trace.processes.size());
    for (const auto& thread : trace.threads)
        ++threads[thread.process];
    for (const auto& queue : trace.queues)
        if (trace.devices[queue.device].isCpu)
            threads[queue.process] = 0;
    std::vector<std::vector<Index>> all(threads.size());
    if (std::ranges::none_of(threads, [](int count) { return count > 1; }))
        return all;
    for (const auto& call : trace.calls)
        if (const auto process = trace.threads[static_cast<std::size_t>(call.thread)].process;
            threads[process] > 1 && takesATurn(call) && !call.unfinished)
            all[process].push_back(trace.indexOf(call));
    for (auto& calls : all)
        std::ranges::stable_sort(calls, {}, [&](Index call) { return Time{trace.calls[call].end}; });
    return all;
}

/// How long after its start the call before it ended, if that was another thread's.
Time heldUpBy(const Call& before, const Call& call)
{
    return before.thread == call.thread ? 0 : std::max<Time>(0, before.end - call.start);
}

/// Where threads run freely, another's call may end at any moment of a launch, so as often in its second half as in its
/// first. Where they take turns, the whole launch is still to do.
bool showsTurns(const Trace& trace, const std::vector<Index>& calls)
{
    Distribution lengths, rests;
    std::size_t overlapped = 0;
    for (std::size_t i = 1; i < calls.size(); ++i)
        if (const auto& call = trace.calls[calls[i]]; call.info().action == Action::Launch) {
            const Time wait = heldUpBy(trace.calls[calls[i - 1]], call);
            (wait > 0 ? rests : lengths).add(call.span().length() - wait);
            overlapped += wait > 0;
        }
    const auto usual = lengths.quantile(0.25);
    return overlapped >= leastEvidence && usual && *rests.quantile(0.25) > *usual / 2;
}

} // namespace

bool takesATurn(const Call& call)
{
    const auto action = call.info().action;
    return call.hasCommand() || action == Action::Finish || action == Action::WaitForEvents ||
           action == Action::CreateBuffer || action == Action::CreateImage || action == Action::ReleaseMemory ||
           static_cast<Function>(call.function) == Function::clFlush;
}

void findTurns(Trace& trace)
{
    const auto contenders = contendersOf(trace);
    for (std::size_t process = 0; process < contenders.size(); ++process) {
        const auto& calls = contenders[process];
        if (!showsTurns(trace, calls))
            continue;
        trace.processes[process].takesTurns = true;
        trace.turnWaits.resize(trace.calls.size());
        for (std::size_t i = 1; i < calls.size(); ++i) {
            const auto& call = trace.calls[calls[i]];
            Time wait = heldUpBy(trace.calls[calls[i - 1]], call);
            if (call.hasCommand() && trace.commandOf(call).timed == Timed::ByEvent)
                wait = std::clamp<Time>(trace.commandOf(call).start - call.start, 0, wait);
            trace.turnWaits[calls[i]] = static_cast<float>(wait);
        }
    }
}

} // namespace clscope::trace
