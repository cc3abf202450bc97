#include "profile/perfetto.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "model/json_mapping.h"
#include "model/opencl_errors.h"
#include "trace/summary.h"

namespace clscope::trace {
namespace {

/// Past any real thread id. Each queue has room for this many lanes after it.
constexpr std::uint64_t firstQueueLane = 1 << 23;
constexpr std::size_t lanesPerQueue = 64;

std::string quoted(const std::string& text)
{
    return json::dump(json::Out(text));
}

/// Written digit by digit, for a double would round a slice into its neighbour.
std::string microseconds(Time time)
{
    return formatted("{}.{:03}", time / 1000, time % 1000);
}

class EventWriter {
public:
    explicit EventWriter(const Trace& trace)
        : m_trace(trace), m_sites(mapped(trace.sites, [](const Site& site) { return quoted(site.label()); })),
          m_titles(mapped(trace.works, [&](const Work& work) { return quoted(trace.titleOf(work)); })),
          m_details(mapped(trace.works, [&](const Work& work) { return quoted(trace.detailsOf(work)); })),
          m_laneEnds(trace.queues.size())
    {
        for (const auto& process : trace.processes)
            name("process_name", process.pid, process.pid, join(process.command, " "));
        for (Index i = 0; i < trace.threads.size(); ++i)
            name("thread_name", trace.processes[trace.threads[i].process].pid, trace.threads[i].tid,
                 trace.threadName(i));
    }

    void add(const Call& call)
    {
        m_text += formatted(
            R"({{"ph":"X","cat":"call","name":"{}",{},"ts":{},"dur":{},"args":{{"where":{},"result":"{}"}}}},)"
            "\n",
            call.info().name, laneOf(call), microseconds(call.start), microseconds(call.span().length()),
            m_sites[call.site], call.unfinished ? "never returned" : errorCodeName(call.result));
    }

    void add(const Command& command)
    {
        const auto& call = m_trace.calls[command.call];
        const auto lane = laneOf(command);
        m_text += formatted(
            R"({{"ph":"X","cat":"command","name":{},{},"ts":{},"dur":{},"args":{{"details":{},"where":{},"estimated":{}{}}}}},)"
            "\n",
            m_titles[command.work], lane, microseconds(command.start), microseconds(command.span().length()),
            m_details[command.work], m_sites[call.site], command.timed == Timed::ByEstimate, queueTimesOf(command));
        const auto flow = [&](const char* phase, const std::string& place, Time time) {
            m_text += formatted(R"({{"ph":"{}","cat":"enqueue","name":"enqueue","bp":"e","id":{},{},"ts":{}}},)"
                                "\n",
                                phase, command.call + 1, place, microseconds(time));
        };
        flow("s", laneOf(call), call.start);
        flow("f", lane, command.start);
    }

    void addMemory(Time time, Bytes bytes)
    {
        m_text += formatted(R"({{"ph":"C","name":"device memory","pid":{},"ts":{},"args":{{"bytes":{}}}}},)"
                            "\n",
                            m_trace.processes.front().pid, microseconds(time), bytes);
    }

    std::string finish()
    {
        if (m_text.ends_with(",\n"))
            m_text.erase(m_text.size() - 2);
        return std::move(m_text += "\n]}\n");
    }

private:
    void name(const char* what, std::uint64_t pid, std::uint64_t tid, const std::string& text)
    {
        m_text += formatted(R"({{"ph":"M","name":"{}","pid":{},"tid":{},"args":{{"name":{}}}}},)"
                            "\n",
                            what, pid, tid, quoted(text));
    }

    std::string laneOf(const Call& call) const
    {
        const auto& thread = m_trace.threads[static_cast<std::size_t>(call.thread)];
        return formatted(R"("pid":{},"tid":{})", m_trace.processes[thread.process].pid, thread.tid);
    }

    /// Perfetto drops slices that overlap without nesting, as an out-of-order queue's do. Those get further lanes.
    std::string laneOf(const Command& command)
    {
        const auto queue = static_cast<Index>(command.queue);
        const auto pid = m_trace.processes[m_trace.queues[queue].process].pid;
        auto& ends = m_laneEnds[queue];
        const auto free = std::ranges::find_if(ends, [&](Time end) { return end <= command.start; });
        const auto lane = std::min(static_cast<std::size_t>(free - ends.begin()), lanesPerQueue - 1);
        const auto tid = firstQueueLane + queue * lanesPerQueue + lane;
        if (lane == ends.size()) {
            name("thread_name", pid, tid, m_trace.queueName(queue) + (lane ? formatted(" ({})", lane + 1) : ""));
            ends.emplace_back();
        }
        ends[lane] = command.end;
        return formatted(R"("pid":{},"tid":{})", pid, tid);
    }

    std::string queueTimesOf(const Command& command) const
    {
        const auto times = std::ranges::lower_bound(m_trace.queueTimes, command.call, {}, &QueueTimes::call);
        if (times == m_trace.queueTimes.end() || times->call != command.call)
            return {};
        const Time start = m_trace.calls[command.call].start;
        return formatted(R"(,"queued_us":{},"submitted_us":{})", microseconds(start + static_cast<Time>(times->queued)),
                         microseconds(start + static_cast<Time>(times->submitted)));
    }

    const Trace& m_trace;
    Strings m_sites;
    Strings m_titles;
    Strings m_details;
    std::vector<std::vector<Time>> m_laneEnds;
    std::string m_text = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n";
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
    EventWriter writer(trace);
    for (auto i = first; i < last; ++i)
        writer.add(trace.calls[i]);
    for (const auto& command : trace.commands)
        if (isShown(command))
            writer.add(command);
    for (const auto& [time, bytes] : liveMemory(trace))
        if (time >= span.from && time < span.to)
            writer.addMemory(time, bytes);
    return writer.finish();
}

} // namespace clscope::trace
