#include "trace/read/summary.h"

#include "trace/read/steps.h"

#include <future>
#include <unordered_map>

namespace clscope::trace {
namespace {

/// Rows by a small number for their name, and by site if that is wanted.
template <class Kind>
class Rows {
public:
    Rows(const Trace& trace, Grouping grouping) : m_trace(trace), m_bySite(grouping == Grouping::BySite) {}

    /// Counts the call into its row. `describe` fills in a new one.
    template <class Describe>
    Kind& count(Index name, const Call& call, Describe describe)
    {
        const Index site = m_bySite ? Index{call.site} : none;
        if (name >= m_recent.size())
            m_recent.resize(name + 1);
        auto*& row = m_recent[name]; // spares the hash, for a name usually comes from where it came last
        if (!row || row->site != site)
            row = &m_rows[Word{name} << 32 | site];
        if (row->count++ == 0) {
            row->site = site;
            row->firstCall = static_cast<Index>(&call - m_trace.calls.data());
            describe(*row);
        }
        return *row;
    }

    std::vector<Kind> sorted()
    {
        std::vector<Kind> rows;
        for (auto& [key, row] : m_rows)
            rows.push_back(std::move(row));
        std::ranges::sort(rows, {}, [](const Kind& row) { return std::pair(-row.times.seconds(), row.firstCall); });
        return rows;
    }

private:
    const Trace& m_trace;
    bool m_bySite;
    std::unordered_map<Word, Kind> m_rows;
    std::vector<Kind*> m_recent;
};

std::vector<CallRow> callRows(const Trace& trace, const Scope& span, Grouping grouping)
{
    Rows<CallRow> rows(trace, grouping);
    const auto [first, last] = trace.callsIn(span);
    for (auto i = first; i < last; ++i) {
        const auto& call = trace.calls[i];
        if (span.isMarked && !span.holds(call.start, call.thread))
            continue;
        auto& row = rows.count(call.function, call, [&](CallRow& made) { made.name = call.info().name; });
        row.errors += call.result != 0;
        row.times.add(call.span().length());
    }
    return rows.sorted();
}

/// Kernels and transfers.
class Tally {
public:
    Tally(const Trace& trace, Grouping grouping)
        : m_trace(trace), m_kernels(trace, grouping), m_transfers(trace, grouping), m_waits(trace),
          m_launches(trace.works.size())
    {
    }

    /// A buffer that is made from the host's data is an upload, though it has no command.
    void add(const Memory& memory)
    {
        const auto& call = m_trace.calls[memory.created];
        transferRow(call, Direction::Upload, Route::CopyHostPointer, memory.bytes).times.add(call.span().length());
    }

    void add(const Step& step)
    {
        if (step.work.kind == WorkKind::Kernel)
            addLaunch(step);
        else if (step.work.kind == WorkKind::Replay)
            addReplay(step);
        else if (step.work.kind == WorkKind::Transfer)
            addTransfer(step);
    }

    void fill(Summary& summary)
    {
        summary.kernels = m_kernels.sorted();
        summary.transfers = m_transfers.sorted();
    }

private:
    KernelRow& kernelRow(Index name, const Call& call)
    {
        return m_kernels.count(name, call, [&](KernelRow& made) {
            made.name = m_trace.kernels[name].label();
            made.kernel = name;
        });
    }

    TransferRow& transferRow(const Call& call, Direction direction, Route route, Bytes bytes)
    {
        auto& row = m_transfers.count(3 * static_cast<Index>(route) + static_cast<Index>(direction), call,
                                      [&](TransferRow& made) {
                                          made.name = std::string(nameOf(direction)) + ", " + nameOf(route);
                                          made.direction = direction;
                                          made.route = route;
                                      });
        row.bytes += bytes;
        return row;
    }

    void addLaunch(const Step& step)
    {
        auto& row = kernelRow(step.work.kernel, step.call);
        const auto launches = ++m_launches[step.command.work];
        if (row.commonestWork == none || launches > m_launches[row.commonestWork])
            row.commonestWork = step.command.work;
        if (step.command.timed != Timed::No)
            row.times.add(step.command.span().length());
        row.estimated += step.command.timed == Timed::ByEstimate;
    }

    /// A command buffer is timed whole, so its time can be shared out only if it holds one kernel and nothing else.
    void addReplay(const Step& step)
    {
        const auto& [kernels, hasOthers] = m_trace.recordings[step.work.kernel];
        const bool shared = !hasOthers && step.command.timed != Timed::No &&
                            std::ranges::adjacent_find(kernels, std::not_equal_to()) == kernels.end();
        for (const auto name : kernels) {
            auto& row = kernelRow(name, step.call);
            if (shared)
                row.times.add(step.command.span().length() / std::ssize(kernels));
        }
    }

    void addTransfer(const Step& step)
    {
        auto& row = transferRow(step.call, step.work.direction, step.work.route, step.work.bytes);
        if (Waits::hasKnownCost(step))
            row.times.add(m_waits.costOf(step));
        if (step.command.timed != Timed::No)
            row.onDevice.add(step.command.span().length());
        row.estimated += step.command.timed == Timed::ByEstimate && !step.work.blocking;
    }

    const Trace& m_trace;

    Rows<KernelRow> m_kernels;
    Rows<TransferRow> m_transfers;
    Waits m_waits;
    std::vector<Index> m_launches; ///< by work
};

Bytes peakWithin(const Trace& trace, const Span& span)
{
    Bytes peak = 0;
    for (const auto& [time, bytes] : liveMemory(trace))
        if (time < span.to)
            peak = time <= span.from ? bytes : std::max(peak, bytes);
    return peak;
}

} // namespace

const char* nameOf(Activity activity)
{
    return std::array{
        "builds", "kernels", "transfers", "waiting", "other calls", "host"}[static_cast<std::size_t>(activity)];
}

Activity activityOf(const Trace& trace, const Call& call)
{
    if (isBuilding(call))
        return Activity::Builds;
    // Without device times, a blocking transfer may be waiting for the kernels before it.
    if (call.hasCommand() && trace.commands[call.command()].timed == Timed::No && isWait(trace, call))
        return Activity::Waiting;
    const auto action = call.info().action;
    const bool creates = (action == Action::CreateBuffer || action == Action::CreateImage) && call.memory() != none;
    if (call.hasCommand() ? trace.workOf(trace.commands[call.command()]).kind == WorkKind::Transfer
                          : creates && trace.memories[call.memory()].copiesHost)
        return Activity::Transfers;
    return isWait(trace, call) ? Activity::Waiting : Activity::OtherCalls;
}

Activity activityOf(const Work& work)
{
    switch (work.kind) {
    case WorkKind::Kernel:
    case WorkKind::Replay: return Activity::Kernels;
    case WorkKind::Transfer:
    case WorkKind::Fill: return Activity::Transfers;
    default: return Activity::Host; // which claims nothing
    }
}

std::optional<double> Row::seconds() const
{
    return times.count() > 0 ? std::optional(times.seconds()) : std::nullopt;
}

Summary summarise(const Trace& trace, Scope span, Grouping grouping)
{
    const Time end = std::min(trace.duration, trace.recorded.to);
    span.to = std::clamp(span.to, std::min(trace.recorded.from, end), end);
    span.from = std::clamp(span.from, std::min(trace.recorded.from, end), span.to);
    const auto holds = [&](Index call) { return span.holds(trace.calls[call].start, trace.calls[call].thread); };
    Summary summary{.span = span, .peakDeviceMemory = peakWithin(trace, span)};
    auto counting = std::async(std::launch::async, [&] {
        summary.callsBySite = callRows(trace, span, Grouping::BySite);
        summary.calls = grouping == Grouping::BySite ? summary.callsBySite : callRows(trace, span, grouping);
    });
    Tally tally(trace, grouping);
    forEachStep(trace, {trace.recorded.from, span.to}, [&](const Step& step) {
        if (span.isMarked ? !holds(step.command.call) : !span.holds(step.command.start))
            return;
        tally.add(step);
        ++summary.commandCount;
        summary.estimated += step.command.timed == Timed::ByEstimate;
        summary.untimed += step.command.timed == Timed::No && step.work.kind != WorkKind::Other;
    });
    for (const auto& memory : trace.memories)
        if (memory.copiesHost && holds(memory.created))
            tally.add(memory);
    for (const auto& build : trace.builds)
        if (holds(build.call))
            summary.builds.push_back(&build);
    tally.fill(summary);
    counting.get();
    for (const auto& row : summary.calls)
        summary.callCount += row.count;
    return summary;
}

std::vector<std::pair<Time, Bytes>> liveMemory(const Trace& trace)
{
    std::vector<std::pair<Time, Bytes>> changes; // a release is a change that wraps around
    for (const auto& memory : trace.memories) {
        if (memory.onHost || memory.bytes == 0)
            continue;
        changes.emplace_back(Time{trace.calls[memory.created].start}, memory.bytes);
        // What a process still holds goes when it ends. The last to end keeps its own, as the trace ends with it.
        const auto last =
            trace.processes[trace.threads[static_cast<std::size_t>(trace.calls[memory.created].thread)].process]
                .lastCall;
        if (const auto gone = memory.released != none         ? memory.released
                              : last + 1 < trace.calls.size() ? last
                                                              : none;
            gone != none) {
            const auto& call = trace.calls[gone];
            // The driver keeps it until its last command has ended.
            const Time used = memory.lastUse == none ? 0 : Time{trace.commandOf(trace.calls[memory.lastUse]).end};
            changes.emplace_back(std::max(used, call.unfinished ? Time{call.start} : Time{call.end}), -memory.bytes);
        }
    }
    std::ranges::sort(changes, {}, [](const auto& one) { return std::pair(one.first, static_cast<Time>(one.second)); });
    Bytes held = 0;
    for (auto& [time, bytes] : changes)
        bytes = held += bytes;
    return changes;
}

} // namespace clscope::trace
