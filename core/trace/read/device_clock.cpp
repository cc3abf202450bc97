#include "trace/read/device_clock.h"

namespace clscope::trace {
namespace {

constexpr std::size_t largestBatch = 256;
/// At 20 parts in a million, clocks drift by a microsecond in this time.
constexpr Time longestBatch = 50'000'000;

/// A queue's estimated commands since the last moment at which it is known to have caught up.
struct EstimatedRun {
    std::vector<Command*> commands;
    Time end = 0;

    void add(Command& command, const Call& call, Time length)
    {
        command.start = std::max<Time>(call.end, end);
        command.end = end = std::min(never - 1, command.start + length);
        command.timed = Timed::ByEstimate;
        commands.push_back(&command);
    }

    /// An event lengthens the command that it times, so the untimed ones may not fit. They move up, and then shrink.
    void endBy(const Trace& trace, Time limit)
    {
        if (!commands.empty() && end > limit) {
            const Time was = commands.front()->start;
            const Time first =
                std::min(limit, std::max<Time>(trace.calls[commands.front()->call].start, was - (end - limit)));
            const double scale = static_cast<double>(limit - first) / static_cast<double>(std::max<Time>(1, end - was));
            for (auto* command : commands) {
                const auto moved = [&](Time time) {
                    return std::max<Time>(trace.calls[command->call].start,
                                          first + static_cast<Time>(static_cast<double>(time - was) * scale));
                };
                command->start = moved(command->start);
                command->end = moved(command->end);
            }
            end = limit;
        }
        commands.clear();
    }
};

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

void estimateUntimed(Trace& trace)
{
    if (trace.timing == Timing::None ||
        !findBy(trace.commands, [](const Command& one) { return Timed{one.timed}; }, Timed::No))
        return;
    const auto isSampled = [&](const Command& command) {
        return trace.timing == Timing::Sampled || (trace.timing == Timing::Automatic && !trace.deviceOf(command).isCpu);
    };
    // The first few of a kind are all timed, and are cold. They would weigh too much in the mean of a sample.
    constexpr Time cold = 8;
    std::vector<std::pair<Time, Time>> countsAndTotals(trace.works.size());
    for (const auto& command : trace.commands)
        if (auto& [count, total] = countsAndTotals[command.work]; command.timed == Timed::ByEvent && ++count > cold)
            total = std::min(never, total + command.span().length());

    std::vector<EstimatedRun> runs(trace.queues.size());
    for (const auto& call : trace.calls) {
        if (call.finishedQueue() != none)
            runs[call.finishedQueue()].endBy(trace, call.end);
        if (!call.hasCommand())
            continue;
        auto& command = trace.commands[call.command()];
        auto& run = runs[static_cast<std::size_t>(command.queue)];
        if (const auto [count, total] = countsAndTotals[command.work];
            command.timed == Timed::No && count > cold && isSampled(command)) {
            run.add(command, call, total / (count - cold));
        } else if (command.timed == Timed::ByEvent) {
            run.endBy(trace, command.start);
            run.end = command.end;
        }
        if (trace.workOf(command).blocking)
            run.endBy(trace, call.end);
    }
}

} // namespace clscope::trace
