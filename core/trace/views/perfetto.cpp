#include "trace/views/perfetto.h"

#include "display/perfetto.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "model/opencl_errors.h"
#include "trace/host/bands.h"
#include "trace/read/summary.h"

namespace clscope::trace {
namespace {

/// Past any real thread id. Each queue has room for this many lanes after it.
constexpr std::uint64_t firstQueueLane = 1 << 23;
constexpr std::size_t lanesPerQueue = 64;
constexpr std::uint64_t firstBandLane = 1 << 24;

using Lane = PerfettoWriter::Lane;

class TraceExport {
public:
    explicit TraceExport(const Trace& trace)
        : m_trace(trace), m_sites(mapped(trace.sites, [](const Site& site) { return jsonQuoted(site.label()); })),
          m_titles(mapped(trace.works, [&](const Work& work) { return jsonQuoted(trace.titleOf(work)); })),
          m_details(mapped(trace.works, [&](const Work& work) { return jsonQuoted(trace.detailsOf(work)); })),
          m_laneEnds(trace.queues.size())
    {
        for (const auto& process : trace.processes)
            writer.nameProcess({process.pid, process.pid}, join(process.command, " "));
        for (Index i = 0; i < trace.threads.size(); ++i)
            writer.nameThread(laneOf(i), trace.threadName(i));
    }

    void add(const Call& call)
    {
        writer.slice(laneOf(static_cast<Index>(call.thread)), "call", formatted("\"{}\"", call.info().name), call.start,
                     call.span().length(),
                     formatted(R"("where":{},"result":"{}")", m_sites[call.site],
                               call.unfinished ? "never returned" : errorCodeName(call.result)));
    }

    void add(const Command& command)
    {
        const auto& call = m_trace.calls[command.call];
        const auto lane = laneOf(command);
        writer.slice(lane, "command", m_titles[command.work], command.start, command.span().length(),
                     formatted(R"("details":{},"where":{},"estimated":{}{})", m_details[command.work],
                               m_sites[call.site], command.timed == Timed::ByEstimate, queueTimesOf(command)));
        writer.arrow("enqueue", command.call + 1, laneOf(static_cast<Index>(call.thread)), call.start, lane,
                     command.start);
    }

    void add(const Bands& all, const Span& span)
    {
        auto number = firstBandLane;
        std::string name;
        for (const auto& row : all.rows) {
            const Lane lane{row.pid, number++};
            writer.nameThread(lane, name = row.name.empty() ? name + "+" : row.name);
            for (const auto& band : row.bands)
                if (span.overlap(band.span) > 0)
                    writer.slice(
                        lane, band.state ? "sample" : "range", jsonQuoted(all.labels[band.label]), band.span.from,
                        band.span.length(),
                        band.state ? R"("stack":)" + jsonQuoted(join(m_trace.stacks.linesOf(band.stack), " ← ")) : "");
        }
    }

    PerfettoWriter writer;

private:
    Lane laneOf(Index thread) const
    {
        return {m_trace.processes[m_trace.threads[thread].process].pid, m_trace.threads[thread].tid};
    }

    /// Perfetto drops slices that overlap without nesting, as an out-of-order queue's do. Those get further lanes.
    Lane laneOf(const Command& command)
    {
        const auto queue = static_cast<Index>(command.queue);
        auto& ends = m_laneEnds[queue];
        const auto free = std::ranges::find_if(ends, [&](Time end) { return end <= command.start; });
        const auto number = std::min(static_cast<std::size_t>(free - ends.begin()), lanesPerQueue - 1);
        const Lane lane{m_trace.processes[m_trace.queues[queue].process].pid,
                        firstQueueLane + queue * lanesPerQueue + number};
        if (number == ends.size()) {
            writer.nameThread(lane, m_trace.queueName(queue) + (number ? formatted(" ({})", number + 1) : ""));
            ends.emplace_back();
        }
        ends[number] = command.end;
        return lane;
    }

    std::string queueTimesOf(const Command& command) const
    {
        const auto times = std::ranges::lower_bound(m_trace.queueTimes, command.call, {}, &QueueTimes::call);
        if (times == m_trace.queueTimes.end() || times->call != command.call)
            return {};
        const Time start = m_trace.calls[command.call].start;
        return formatted(R"(,"queued_us":{},"submitted_us":{})",
                         PerfettoWriter::microseconds(start + static_cast<Time>(times->queued)),
                         PerfettoWriter::microseconds(start + static_cast<Time>(times->submitted)));
    }

    const Trace& m_trace;
    Strings m_sites;
    Strings m_titles;
    Strings m_details;
    std::vector<std::vector<Time>> m_laneEnds;
};

} // namespace

std::string perfettoText(const Trace& trace, const Span& span)
{
    const auto [first, last] = trace.callsIn(span);
    const auto isShown = [&, first = first, last = last](const Command& command) {
        return command.timed != Timed::No && command.call >= first && command.call < last;
    };
    if (const auto events = last - first + static_cast<std::size_t>(std::ranges::count_if(trace.commands, isShown));
        events > mostPerfettoEvents)
        throw InputError(formatted(
            "Perfetto cannot open {} events; the limit is {}. Export a part with clscope report, --from and --to.",
            events, mostPerfettoEvents));
    TraceExport events(trace);
    for (auto i = first; i < last; ++i)
        events.add(trace.calls[i]);
    for (const auto& command : trace.commands)
        if (isShown(command))
            events.add(command);
    events.add(bandsOf(trace), span);
    for (const auto& [time, bytes] : liveMemory(trace))
        if (time >= span.from && time < span.to)
            events.writer.counter(trace.processes.front().pid, "device memory", time,
                                  formatted(R"("bytes":{})", bytes));
    return events.writer.finish();
}

} // namespace clscope::trace
