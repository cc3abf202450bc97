#include "trace/replay/overheads.h"

#include "trace/read/distribution.h"

#include <cmath>

namespace clscope::trace {
namespace {

struct Observed {
    Distribution latency, wake, gap, call, timedCall, transferCall;
};

std::vector<Observed> observe(const Trace& trace)
{
    struct QueueState {
        const Command* last = nullptr;
        bool drained = true;
    };
    std::vector<Observed> devices(trace.devices.size());
    std::vector<QueueState> queues(trace.queues.size());
    std::vector<bool> warm(trace.works.size());
    const auto isPlain = [&](const Command* command) {
        return command && command->timed == Timed::ByEvent && !command->firstUse && !isStaged(trace, *command);
    };
    const auto waitFor = [&](const Command* command, const Span& wait) {
        if (isPlain(command) && command->end > wait.from && command->end <= wait.to)
            devices[trace.deviceIndexOf(*command)].wake.add(wait.to - command->end);
        if (command && queues[static_cast<std::size_t>(command->queue)].last == command)
            queues[static_cast<std::size_t>(command->queue)].drained = true;
    };
    for (const auto& call : trace.calls) {
        if (!call.hasCommand()) {
            if (call.finishedQueue() != none)
                waitFor(queues[call.finishedQueue()].last, trace.admittedSpanOf(call));
            else if (isWait(trace, call))
                for (const auto& [waiter, made] : trace.awaitedBy(trace.indexOf(call)))
                    if (made != none && trace.calls[made].hasCommand())
                        waitFor(&trace.commandOf(trace.calls[made]), waitingSpanOf(trace, call));
            continue;
        }
        const auto& command = trace.commandOf(call);
        const auto& work = trace.workOf(command);
        auto& queue = queues[static_cast<std::size_t>(command.queue)];
        auto& seen = devices[trace.deviceIndexOf(command)];
        const auto own = trace.admittedSpanOf(call);
        if (warm[command.work] && isPlain(&command)) {
            if (queue.drained && trace.awaitedBy(command.call).empty())
                seen.latency.add(std::max<Time>(0, command.start - own.from));
            else if (isPlain(queue.last) && call.end + own.length() < queue.last->end &&
                     command.start >= queue.last->end)
                seen.gap.add(command.start - queue.last->end);
        }
        if (warm[command.work] && !work.blocking && !command.firstUse)
            (command.timed == Timed::ByEvent ? seen.timedCall : seen.call).add(own.length());
        if (warm[command.work] && !work.blocking && work.route == Route::PinnedDirect &&
            command.timed != Timed::ByEvent)
            seen.transferCall.add(own.length());
        warm[command.work] = true;
        queue = {&command, false};
        if (work.blocking)
            waitFor(&command, own);
    }
    return devices;
}

Time inNanoseconds(double seconds)
{
    return static_cast<Time>(std::clamp(seconds, 0.0, 1.0) * 1e9);
}

/// What sampling added to a delay in which a thread was woken. A CPU's driver and its callers sleep between commands,
/// and a GPU's spin. A delay that is shorter than a waking cannot hold one each time.
double samplingCostIn(const Trace& trace, Index device, double delay)
{
    const auto* queue = findBy(trace.queues, &Queue::device, device);
    if (!queue || !trace.devices[device].isCpu || trace.parts.empty())
        return 0;
    const auto& part = trace.parts[trace.processes[queue->process].part];
    return part.sampledWaking <= part.waking
               ? 0
               : inSeconds(part.sampledWaking - part.waking) * std::min(1.0, delay / inSeconds(part.sampledWaking));
}

} // namespace

std::vector<Overheads> overheadsOf(const Trace& trace, const std::vector<LaunchCosts>& costs)
{
    std::vector<Overheads> all;
    for (const auto& seen : observe(trace)) {
        const auto device = static_cast<Index>(all.size());
        const auto& cost = costs[device];
        // On a CPU an event costs nothing. The length that it gives an empty kernel is the driver's real work.
        const bool eventsCost = !trace.devices[device].isCpu;
        // Where that cost was not measured, an empty kernel and its gap are only known to fit between two launches.
        const double unavoidable =
            std::max(0.0, cost.backToBack.value_or(0) - seen.gap.quantile(0.25).value_or(cost.gap.value_or(0)));
        const double empty = eventsCost ? cost.event.value_or(0) : 0;
        const double event = std::clamp(cost.eventCost.value_or(empty - unavoidable), 0.0, empty);
        const double coldStart =
            std::clamp(empty - event + cost.gap.value_or(0) - cost.cadence.value_or(INFINITY), 0.0, empty - event);
        const double timing =
            eventsCost && cost.roundTrip ? std::max(0.0, cost.timedRoundTrip.value_or(0) - *cost.roundTrip) : 0;
        const double half = std::max(0.0, cost.roundTrip.value_or(0) - empty) / 2;
        // Other threads and queues can hold a command up but never hurry it, so the lower quartile is the device's own.
        const double latency = seen.latency.quantile(0.25).value_or(half + timing);
        const double wake = seen.wake.quantile(0.5).value_or(half);
        // Less than a launch itself takes is within the noise of measuring it.
        const double profiling = cost.profilingCost > cost.backToBack.value_or(INFINITY) ? *cost.profilingCost : 0;
        const double call = seen.call.quantile(0.25).value_or(
            std::min(cost.backToBack.value_or(1), seen.timedCall.quantile(0.25).value_or(cost.backToBack.value_or(0))));
        const double samplingInLatency = samplingCostIn(trace, device, latency);
        const double samplingInWake = samplingCostIn(trace, device, wake);
        // On a CPU both are the system's waking of threads, whose pace lasts longer than a trace and then changes.
        const double measured = cost.roundTrip.value_or(0) - cost.event.value_or(0);
        const double traced = seen.latency.quantile(0.5).value_or(0) + seen.wake.quantile(0.5).value_or(0) -
                              samplingInLatency - samplingInWake;
        all.push_back({.latency = inNanoseconds(latency),
                       .wake = inNanoseconds(wake),
                       .gap = inNanoseconds(seen.gap.quantile(0.25).value_or(cost.gap.value_or(0))),
                       .call = inNanoseconds(call),
                       .transferCall = inNanoseconds(
                           seen.transferCall.quantile(0.25).value_or(call * cost.transferCallShare.value_or(1))),
                       .event = inNanoseconds(event),
                       .coldStart = inNanoseconds(coldStart),
                       .timing = inNanoseconds(timing),
                       .profiling = inNanoseconds(profiling),
                       .samplingInLatency = inNanoseconds(samplingInLatency),
                       .samplingInWake = inNanoseconds(samplingInWake),
                       .unsteadiness = std::max(seen.latency.straying(), seen.wake.straying()),
                       .drift = !eventsCost && measured > 0 && traced > 0 ? traced / measured : 1,
                       .wakingSeconds = std::max(0.0, traced)});
    }
    return all;
}

} // namespace clscope::trace
