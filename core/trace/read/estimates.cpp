#include "trace/read/estimates.h"

#include "trace/read/large_lists.h"

#include <cmath>
#include <unordered_map>

namespace clscope::trace {
namespace {

/// The first few of a kind are all timed, and half of them count as cold. They would weigh too much in the mean of a
/// sample.
constexpr int coldCommands = timedBeforeSampling / 2;
constexpr int fittingSteps = 5;

struct Lengths {
    int seen = 0;
    double sum = 0;
    double squares = 0;

    void add(double length)
    {
        if (++seen <= coldCommands)
            return;
        sum += length;
        squares += length * length;
    }
    double mean() const { return sum / (seen - coldCommands); }
    double spread() const { return std::sqrt(std::max(0.0, squares / (seen - coldCommands) - mean() * mean())); }
};

/// The timed commands of each work, and of each work at each site, where it may have other arguments.
class Likes {
public:
    explicit Likes(const Trace& trace) : m_trace(trace), m_byWork(trace.works.size())
    {
        for (const auto& command : trace.commands)
            if (command.timed == Timed::ByEvent) {
                m_byWork[command.work].add(static_cast<double>(command.span().length()));
                m_bySite[keyOf(command)].add(static_cast<double>(command.span().length()));
            }
    }

    /// Null if too few were timed.
    const Lengths* of(const Command& command) const
    {
        const auto found = m_bySite.find(keyOf(command));
        const auto& lengths =
            found != m_bySite.end() && found->second.seen > coldCommands ? found->second : m_byWork[command.work];
        return lengths.seen > coldCommands ? &lengths : nullptr;
    }

private:
    Word keyOf(const Command& command) const { return Word{command.work} << 32 | m_trace.calls[command.call].site; }

    const Trace& m_trace;
    std::vector<Lengths> m_byWork;
    std::unordered_map<Word, Lengths> m_bySite;
};

/// A queue's untimed commands since the last moment at which it is known to have caught up.
class UntimedRun {
public:
    struct Item {
        Index command;
        Index call;
        Time called;
        double latency;
        double length;
        double doubt;  ///< its share of any time that the estimates leave unexplained
        double waking; ///< a further share, of which it gets at most this much
    };

    UntimedRun(std::vector<Span>& spans, const Overheads& overheads) : m_spans(spans), m_overheads(overheads) {}

    void add(const Item& item)
    {
        m_items.push_back(item);
        m_end = place(item, m_end, 1, 0);
    }

    /// Those up to a call were over by the limit. If they would end more than `slack` before `aim`, they took longer.
    void endBy(Index call, Time limit, Time aim, Time slack)
    {
        if (m_items.empty() || m_items.front().call > call)
            return;
        const auto count =
            static_cast<std::size_t>(std::ranges::upper_bound(m_items, call, {}, &Item::call) - m_items.begin());
        const auto items = std::span(m_items).first(count);
        auto end = m_spans[items.back().command].to;
        if (end > limit)
            shrink(suspectsAmong(items, end - limit), limit);
        else if (aim - end > slack)
            stretch(items, aim);
        m_from = m_spans[items.back().command].to;
        m_items.erase(m_items.begin(), m_items.begin() + std::ssize(items));
        m_end = placeAll(m_items, 1, 0);
    }

    void restartAt(Time end) { m_from = m_end = end; }

private:
    Time place(const Item& item, Time after, double scale, double extra)
    {
        const auto scaled = [&](double length) { return static_cast<Time>(std::min<double>(scale * length, never)); };
        const Time start = std::min(never - 1, std::max(item.called + scaled(item.latency),
                                                        after + scaled(static_cast<double>(m_overheads.gap))));
        const double added = extra * item.doubt + std::min(1.0, extra) * item.waking;
        return (m_spans[item.command] = {start, std::min(never - 1, start + scaled(item.length + added))}).to;
    }

    Time placeAll(std::span<const Item> items, double scale, double extra)
    {
        Time end = items.data() == m_items.data() ? m_from : m_spans[items.data()[-1].command].to;
        for (const auto& item : items)
            end = place(item, end, scale, extra);
        return end;
    }

    /// The last ones, back to where the queue has stood idle for that long. No earlier one can be why they end late.
    std::span<const Item> suspectsAmong(std::span<const Item> items, Time late) const
    {
        const auto idleBefore = [&](std::size_t i) {
            return m_spans[items[i].command].from - m_spans[items[i - 1].command].to - m_overheads.gap;
        };
        auto first = items.size() - 1;
        for (Time idle = 0; first > 0 && (idle += idleBefore(first)) < late;)
            --first;
        return items.subspan(first);
    }

    void shrink(std::span<const Item> items, Time limit)
    {
        // The end is a convex function of the scale, so chords close in on the limit from below.
        const auto whole = static_cast<double>(m_spans[items.back().command].to);
        double scale = 0;
        Time end = placeAll(items, scale, 0);
        for (int step = 0; step < fittingSteps && end < limit; ++step)
            end = placeAll(
                items, scale += (1 - scale) * static_cast<double>(limit - end) / (whole - static_cast<double>(end)), 0);
    }

    void stretch(std::span<const Item> items, Time aim)
    {
        // Only the commands since the queue was last idle move its end, and stretching may close such a gap.
        double doubt = 0;
        double waking = 0;
        for (const auto& item : items) {
            doubt += item.doubt;
            waking += item.waking;
        }
        double extra = 0;
        Time end = m_spans[items.back().command].to;
        for (int step = 0; step < fittingSteps && end < aim; ++step)
            end = placeAll(items, 1, extra += static_cast<double>(aim - end) / (doubt + (extra < 1 ? waking : 0)));
        m_spans[items.back().command].to = std::max(end, aim);
    }

    std::vector<Span>& m_spans;
    const Overheads& m_overheads;
    std::vector<Item> m_items;
    Time m_from = 0;
    Time m_end = 0;
};

/// Its call has first to allocate or pin its buffer, and nothing shows for how long.
bool setsUpAndWaits(const Trace& trace, const Command& command)
{
    return command.firstUse && trace.workOf(command).blocking;
}

/// The time that staging takes at the speed of an ordinary memcpy, or that work of unknown length might.
double doubtAbout(const Trace& trace, const Command& command, const Lengths* like)
{
    constexpr double unknown = 1e6;
    const auto& work = trace.workOf(command);
    if (setsUpAndWaits(trace, command))
        return unknown;
    if (isStaged(trace, command) || (!like && work.kind == WorkKind::Transfer))
        return static_cast<double>(work.bytes) / 10 + 1;
    return like ? like->spread() + 1 : work.kind == WorkKind::Other ? 1 : unknown;
}

/// Once its call has returned, a staged download is left to a thread of the driver's, which must first be woken.
double wakingFor(const Trace& trace, const Command& command)
{
    const auto& work = trace.workOf(command);
    return isStaged(trace, command) && work.direction == Direction::Download && !work.blocking ? longestWaking : 0;
}

bool hasUntimed(const Trace& trace)
{
    return std::ranges::any_of(trace.commands, [](const Command& one) { return one.timed != Timed::ByEvent; });
}

} // namespace

bool isStaged(const Trace& trace, const Command& command)
{
    const auto& work = trace.workOf(command);
    return work.crossesTheLink() && work.route != Route::PinnedDirect && !trace.deviceOf(command).sharesHostMemory;
}

std::vector<Span> placeCommands(const Trace& trace, const std::vector<Overheads>& overheads)
{
    auto spans = largeList<Span>(trace.commands.size());
    std::ranges::transform(trace.commands, spans.begin(), &Command::span);
    if (!hasUntimed(trace))
        return spans;
    const Likes likes(trace);
    auto runs = mapped(trace.queues, [&](const Queue& queue) { return UntimedRun(spans, overheads[queue.device]); });
    const auto waitFor = [&](std::size_t queue, Index upTo, const Span& wait) {
        const auto& usual = overheads[trace.queues[queue].device];
        const Time slack = usual.latency + usual.wake;
        runs[queue].endBy(upTo, wait.to, wait.length() > slack ? wait.to - usual.wake : 0, usual.latency);
    };

    for (const auto& call : trace.calls) {
        const auto index = trace.indexOf(call);
        if (!call.hasCommand()) {
            if (call.finishedQueue() != none)
                waitFor(call.finishedQueue(), index, trace.admittedSpanOf(call));
            else if (isWait(trace, call))
                for (const auto& [waiter, made] : trace.awaitedBy(index))
                    if (made != none && trace.calls[made].hasCommand())
                        waitFor(static_cast<std::size_t>(trace.commandOf(trace.calls[made]).queue), made,
                                {trace.admittedAt(call), waitingSpanOf(trace, call).to});
            continue;
        }
        const auto& command = trace.commandOf(call);
        const auto& work = trace.workOf(command);
        const auto& usual = overheads[trace.deviceIndexOf(command)];
        auto& run = runs[static_cast<std::size_t>(command.queue)];
        Time ready = trace.admittedAt(call) + usual.latencyOf(command);
        for (const auto& [waiter, made] : trace.awaitedBy(index))
            if (made != none && trace.calls[made].hasCommand())
                ready = std::max(ready, spans[trace.calls[made].link].to);
        if (command.timed == Timed::ByEvent && trace.admittedAt(call) > command.start && work.blocking) {
            // It queued for the driver after it had run. The replay has all queuing before a call.
            spans[call.link] = {trace.admittedAt(call), std::max<Time>(trace.admittedAt(call), call.end - usual.wake)};
            run.endBy(index, command.start, 0, 0);
            run.restartAt(spans[call.link].to);
            continue;
        }
        if (command.timed == Timed::ByEvent) {
            const bool wasHeldUp =
                command.start > std::max<Time>(ready, work.blocking ? 0 : call.end) + usual.latency &&
                !isStaged(trace, command) && !setsUpAndWaits(trace, command);
            run.endBy(index, command.start, wasHeldUp ? command.start - usual.gap : 0, 0);
            run.restartAt(command.end);
            continue;
        }
        const auto* like = likes.of(command);
        const auto event = static_cast<double>(work.kind == WorkKind::Kernel ? usual.event : 0);
        run.add({call.link, index, trace.admittedAt(call),
                 static_cast<double>(std::max<Time>(ready, work.blocking ? 0 : call.end) - trace.admittedAt(call)),
                 like ? std::max(0.0, like->mean() - event) : 0, doubtAbout(trace, command, like),
                 wakingFor(trace, command)});
        if (work.blocking)
            waitFor(static_cast<std::size_t>(command.queue), index, trace.admittedSpanOf(call));
    }
    return spans;
}

void estimateUntimed(Trace& trace)
{
    if (trace.timing == Timing::None || !hasUntimed(trace))
        return;
    const Likes likes(trace);
    const auto spans = placeCommands(trace, std::vector<Overheads>(trace.devices.size()));
    for (std::size_t i = 0; i < spans.size(); ++i) {
        auto& command = trace.commands[i];
        const bool isSampled =
            trace.timing == Timing::Sampled || (trace.timing == Timing::Automatic && !trace.deviceOf(command).isCpu);
        const auto* like = command.timed == Timed::No && isSampled ? likes.of(command) : nullptr;
        if (!like)
            continue;
        // With no overheads to go by, the fit has added them to the command. The tables are not to count them.
        command.start = spans[i].from;
        command.end = std::min(spans[i].to, spans[i].from + static_cast<Time>(like->mean()));
        command.timed = Timed::ByEstimate;
    }
}

} // namespace clscope::trace
