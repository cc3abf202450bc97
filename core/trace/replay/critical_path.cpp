#include "trace/replay/critical_path.h"

namespace clscope::trace {
namespace {

/// Walks back from the end. Each step books the time since an earlier moment, so that every instant counts once.
class PathWalker {
public:
    PathWalker(const Graph& graph, const Causes& causes, const std::vector<Scope>& spans)
        : m_graph(graph), m_trace(graph.trace), m_causes(causes), m_spans(spans),
          m_earliest(std::ranges::min(mapped(spans, &Span::from))), m_now(m_trace.duration),
          m_call(static_cast<Index>(m_trace.calls.size())), m_stall(graph.stalls.size()),
          m_passed(m_trace.commands.size()), m_bySite(spans.size()), m_course(Course::over(m_trace.duration))
    {
    }

    void walk(std::optional<Edge> next)
    {
        Booking delay{Activity::Host};
        while (next && m_now > m_earliest) {
            if (next->isFromCommand()) {
                next = backThroughCommand(next->place, delay);
            } else if (next->from == Edge::From::Thread) {
                next = backThroughThread(static_cast<Index>(m_trace.calls[next->place].thread), delay);
            } else {
                m_call = m_graph.eventSetters[next->place] + 1;
                next = Edge{m_graph.eventSetters[next->place], Edge::From::Thread};
            }
        }
        book({Activity::Host, delay.site}, 0);
    }

    void fill(CriticalPath& path, std::size_t span) const
    {
        for (Index site = 0; site < m_bySite[span].size(); ++site)
            for (const auto& [booking, time] : m_bySite[span][site]) {
                const auto* work = booking.work == none ? nullptr : &m_trace.works[booking.work];
                path.breakdown[static_cast<std::size_t>(booking.activity)] += time;
                path.parts.push_back({booking.activity, site,
                                      work && work->kind == WorkKind::Kernel ? work->kernel : none,
                                      work                                 ? m_trace.titleOf(*work)
                                      : booking.function == recorder       ? recorderPart
                                      : booking.activity == Activity::Host ? "host"
                                                                           : functions[booking.function].name,
                                      time});
            }
        std::ranges::stable_sort(path.parts, std::greater(), &PathPart::time);
        if (span == 0)
            path.course = m_course;
    }

private:
    static constexpr Index recorder = none; ///< in place of a function

    struct Booking {
        Activity activity;
        Index site = 0;
        Index function = 0;
        Index work = none;
    };
    using Bookings = std::vector<std::pair<Booking, Time>>;

    void book(const Booking& booking, Time since)
    {
        if (since >= m_now)
            return;
        if (since < m_nextEnd)
            enterSpans(since);
        for (const auto i : m_current)
            if (const Time time = m_spans[i].overlap({since, m_now}); time > 0)
                add(m_bySite[i][booking.site], booking, time);
        m_course.add(booking.activity, {since, m_now});
        m_now = since;
    }

    /// Those that end after this time, and are not yet behind us.
    void enterSpans(Time since)
    {
        m_current.clear();
        m_nextEnd = -never;
        for (std::size_t i = 0; i < m_spans.size(); ++i)
            if (m_spans[i].to <= since) {
                m_nextEnd = std::max(m_nextEnd, m_spans[i].to);
            } else if (m_spans[i].from < m_now) {
                m_bySite[i].resize(m_trace.sites.size());
                m_current.push_back(i);
            }
    }

    void add(Bookings& bookings, const Booking& booking, Time time) const
    {
        const auto kernelOf = [&](const Booking& one) {
            return one.work == none ? none : m_trace.works[one.work].kernel;
        };
        for (auto& [known, total] : bookings)
            if (known.activity == booking.activity && known.function == booking.function &&
                (known.work == none) == (booking.work == none) && kernelOf(known) == kernelOf(booking)) {
                total += time;
                return;
            }
        bookings.emplace_back(booking, time);
    }

    Booking bookingOf(const Call& call) const
    {
        const auto activity = activityOf(m_trace, call);
        return {activity, call.site, call.function,
                activity == Activity::Transfers && call.hasCommand() ? m_trace.commandOf(call).work : none};
    }

    /// `delay` comes in as what the time after the command counts as, and goes out as what the time before it does.
    std::optional<Edge> backThroughCommand(Index index, Booking& delay)
    {
        const auto& command = m_trace.commands[index];
        const auto& call = m_trace.calls[command.call];
        const auto& [start, end, after] = m_causes.commands[index];
        const auto activity = activityOf(m_trace.workOf(command));
        const bool isKnown = command.timed != Timed::No && activity != Activity::Host;
        const Booking waiting{Activity::Waiting, call.site, call.function};
        const Booking own = isKnown ? Booking{activity, call.site, call.function, command.work} : waiting;
        book(delay, end);
        book(own, start);
        delay = activity == Activity::Transfers ? own : waiting;
        m_passed[index] = true;
        if (after.from != Edge::From::Thread && isAhead(after))
            return after;
        book(delay, call.end);
        book(isWait(m_trace, call) ? delay : bookingOf(call), call.start);
        m_call = command.call + 1; // which may be later than a call of another thread that waited for it
        m_entered = command.call;
        return Edge{command.call, Edge::From::Thread};
    }

    bool isAhead(const Edge& edge) const { return !edge.isFromCommand() || !m_passed[edge.place]; }

    /// What held the thread up in a call or before it, if anything did.
    std::optional<Edge> causeAt(Index call, bool inCall)
    {
        const auto& stalls = m_graph.stalls;
        const auto key = [&](std::size_t place) { return std::pair(stalls[place].call, stalls[place].inCall); };
        while (m_stall < stalls.size() && key(m_stall) <= std::pair(call, inCall))
            ++m_stall;
        while (m_stall > 0 && key(m_stall - 1) > std::pair(call, inCall))
            --m_stall;
        const auto cause =
            m_stall > 0 && key(m_stall - 1) == std::pair(call, inCall) ? m_causes.stalls[m_stall - 1] : std::nullopt;
        return cause && isAhead(*cause) ? cause : std::nullopt;
    }

    /// Capturing waits for the program's own commands, and that time is theirs.
    std::optional<Edge> awaitedInPauseAfter(Index call) const
    {
        const auto pause = m_trace.pauses.find(call);
        if (pause == m_trace.pauses.end())
            return {};
        const auto& commands = m_trace.commands;
        const Time from = m_trace.calls[call].end;
        const auto next = std::ranges::partition_point(commands, [&](const Command& one) { return one.start < m_now; });
        const auto last = static_cast<Index>(next - commands.begin()) - 1;
        return next != commands.begin() && commands[last].call <= call && commands[last].end > from &&
                       commands[last].end <= m_now && !m_passed[last]
                   ? std::optional(Edge{last, Edge::From::Command})
                   : std::nullopt;
    }

    std::optional<Edge> backThroughThread(Index thread, Booking& delay)
    {
        while (m_call > 0 && m_now > m_earliest) {
            const auto& call = m_trace.calls[--m_call];
            if (Time{call.thread} != thread || m_graph.isNested[m_call])
                continue;
            if (m_call != m_entered) {
                if (const auto awaited = awaitedInPauseAfter(m_call))
                    return awaited;
                if (const Time own = m_trace.ownTimeAfter(m_call); own > 0 && delay.activity == Activity::Host) {
                    book(delay, m_graph.endOf(call) + own);
                    delay = {Activity::Host, call.site, recorder};
                }
                book(delay, m_graph.endOf(call));
                const auto cause = causeAt(m_call, true);
                // A call that ends just after a kernel took that long for the kernel, whatever the call is.
                if (delay = bookingOf(call);
                    cause && cause->isFromCommand() && m_causes.commands[cause->place].end > call.start)
                    return cause;
                book(delay, call.start);
            }
            delay = {Activity::Host, call.site};
            if (const auto cause = causeAt(m_call, false))
                return cause;
        }
        return {};
    }

    const Graph& m_graph;
    const Trace& m_trace;
    const Causes& m_causes;
    const std::vector<Scope>& m_spans;
    Time m_earliest;
    Time m_now;
    Index m_call;           ///< the calls from here on are behind us
    Index m_entered = none; ///< the call by whose command we came back to its thread
    std::size_t m_stall;
    std::vector<bool> m_passed;                  ///< by command. Lengths of nothing could make a ring.
    std::vector<std::vector<Bookings>> m_bySite; ///< for each span
    std::vector<std::size_t> m_current;          ///< spans
    Time m_nextEnd = never + 1;                  ///< of the others
    Course m_course;
};

bool isAllHost(const CriticalPath& path)
{
    return std::ranges::all_of(path.parts, [](const PathPart& part) { return part.activity == Activity::Host; });
}

/// Of those that start in the span.
std::optional<Edge> lastCommandIn(const Trace& trace, const Span& span)
{
    const auto next =
        std::ranges::partition_point(trace.commands, [&](const Command& one) { return one.start < span.to; });
    return next != trace.commands.begin() && next[-1].start >= span.from
               ? std::optional(Edge{static_cast<Index>(next - trace.commands.begin()) - 1, Edge::From::Command})
               : std::nullopt;
}

} // namespace

std::vector<CriticalPath> criticalPathsOf(const Graph& graph, const Causes& causes, const std::vector<Scope>& spans)
{
    std::vector<CriticalPath> paths(spans.size());
    PathWalker walker(graph, causes, spans);
    walker.walk(causes.end);
    for (std::size_t i = 0; i < paths.size(); ++i) {
        walker.fill(paths[i], i);
        // The run may end with a thread that slept all through a part. That part then has a path of its own.
        if (const auto last = lastCommandIn(graph.trace, spans[i]); last && isAllHost(paths[i])) {
            const std::vector own{spans[i]};
            PathWalker within(graph, causes, own);
            within.walk(last);
            within.fill(paths[i] = {}, 0);
        }
    }
    return paths;
}

} // namespace clscope::trace
