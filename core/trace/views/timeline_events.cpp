// What a timeline says about one event, and finding events by name.
#include "trace/views/timeline.h"

#include "model/opencl_errors.h"
#include "trace/rules/wording.h"

namespace clscope::trace {
namespace {

constexpr Index furthestLookBack = 100'000;
constexpr std::size_t mostRelated = 32;

/// The commands of a queue that had not ended when a call began to wait on it.
void addOutstanding(const Trace& trace, Index waiter, Time queue, std::vector<Event>& related)
{
    for (Index i = waiter; i > 0 && waiter - i < furthestLookBack && related.size() < mostRelated;) {
        const auto& call = trace.calls[--i];
        if (!call.hasCommand() || trace.commands[call.command()].queue != queue)
            continue;
        if (trace.commands[call.command()].end <= trace.calls[waiter].start)
            return;
        addOnce(related, {i, true});
    }
}

std::string timeOf(Time time)
{
    return formatSeconds(inSeconds(time));
}

std::string subjectOf(const Trace& trace, const Call& call)
{
    const auto action = call.info().action;
    if (call.link == none)
        return {};
    if (call.hasCommand()) {
        const auto& work = trace.workOf(trace.commands[call.command()]);
        return trace.titleOf(work) + " " + trace.detailsOf(work) + (work.blocking ? ", blocking" : "");
    }
    if (action >= Action::CreateBuffer && action <= Action::Free) {
        const auto& memory = trace.memories[call.memory()];
        const auto life =
            memory.released == none
                ? "never released"
                : "held for " + timeOf(trace.calls[memory.released].end - trace.calls[memory.created].start);
        return formatted("{}, {}", formatBytes(memory.bytes), life);
    }
    if (action == Action::Finish)
        return trace.queueName(call.finishedQueue());
    return (action >= Action::CreateKernel && action <= Action::SetArgument) || action == Action::RecordLaunch
               ? trace.kernels[call.kernel()].label()
               : "";
}

void addCommandFacts(const Trace& trace, Index index, Strings& lines)
{
    const auto& call = trace.calls[index];
    const auto& command = trace.commands[call.command()];
    const auto& work = trace.workOf(command);
    if (command.timed == Timed::ByEstimate)
        lines.emplace_back("Its time and place are estimates, from similar commands that were timed.");
    if (work.kind == WorkKind::Transfer && command.span().length() > 0 && work.route <= Route::PinnedDirect)
        lines.push_back(
            formatValue(static_cast<double>(work.bytes) / static_cast<double>(command.span().length()), "GB/s") +
            " by the device's clock");
    if (const auto times = std::ranges::lower_bound(trace.queueTimes, index, {}, &QueueTimes::call);
        times != trace.queueTimes.end() && times->call == index)
        lines.push_back(formatted("After its call began: queued {}, submitted {}, started {}",
                                  timeOf(static_cast<Time>(times->queued)), timeOf(static_cast<Time>(times->submitted)),
                                  timeOf(command.start - call.start)));
}

} // namespace

std::vector<Event> Timeline::relatedTo(const Event& event) const
{
    const auto& trace = *m_trace;
    const auto& call = trace.calls[event.call];
    std::vector<Event> related;
    if (call.hasCommand())
        related.push_back({event.call, !event.isCommand});
    for (const auto& [waiter, awaited] : trace.awaitedBy(event.call))
        if (awaited != none)
            addOnce(related, {awaited, trace.calls[awaited].hasCommand()}); // a user event has only its call
    if (call.finishedQueue() != none)
        addOutstanding(trace, event.call, call.finishedQueue(), related);
    else if (call.hasCommand() && isWait(trace, call))
        addOutstanding(trace, event.call, trace.commands[call.command()].queue, related);
    return related;
}

std::string Timeline::titleOf(const Event& event) const
{
    const auto& call = m_trace->calls[event.call];
    return event.isCommand ? m_trace->titleOf(m_trace->workOf(m_trace->commands[call.command()])) : call.info().name;
}

Strings Timeline::detailsOf(const Event& event) const
{
    const auto& trace = *m_trace;
    const auto& call = trace.calls[event.call];
    const auto span = spanOf(event);
    Strings lines{
        formatted("{}: {}, from {:.6f} s", titleOf(event), timeOf(span.length()), inSeconds(span.from)),
        formatted("{} at {}", event.isCommand ? call.info().name : "Called", trace.sites[call.site].labelWithVia())};
    if (const auto subject = subjectOf(trace, call); !subject.empty())
        lines.insert(lines.begin() + 1, subject);
    if (call.unfinished || call.result)
        lines.push_back(call.unfinished ? "It never returned." : "It returned " + errorCodeName(call.result) + ".");
    if (event.isCommand)
        addCommandFacts(trace, event.call, lines);
    if (const auto* build = isBuilding(call) ? findBy(trace.builds, &Build::call, event.call) : nullptr)
        append(lines, {"Options: " + (build->options.empty() ? "none" : build->options), build->log.substr(0, 300)});
    std::erase(lines, "");
    return mapped(lines, oneLine);
}

Strings Timeline::bandDetailsAt(std::size_t lane, Time time) const
{
    const auto found = lane < m_lanes.size() ? std::vector<Mark>() : marks(lane, {time, time + 1}, 1);
    if (found.empty())
        return {};
    const auto& band = *found.front().band;
    auto lines = m_trace->stacks.linesOf(band.stack);
    lines.resize(band.state ? std::min<std::size_t>(lines.size(), 12) : 0);
    lines.insert(lines.begin(), formatted("{}: {}, from {:.6f} s", labelOf(band), timeOf(band.span.length()),
                                          inSeconds(band.span.from)));
    return mapped(lines, oneLine);
}

Search::Search(const Trace& trace, std::string_view text) : m_trace(trace)
{
    const auto holds = [wanted = lowered(trimmed(text))](const std::string& name) -> char {
        return lowered(name).find(wanted) != std::string::npos;
    };
    m_functions = mapped(functions, [&](const FunctionInfo& info) { return holds(info.name); });
    m_works = mapped(trace.works, [&](const Work& work) {
        return holds(trace.titleOf(work) +
                     (work.kind == WorkKind::Transfer ? std::string(", ") + nameOf(work.route) : ""));
    });
    m_sites = mapped(trace.sites, [&](const Site& site) { return holds(site.labelWithVia()); });
}

bool Search::matches(const Event& event) const
{
    const auto& call = m_trace.calls[event.call];
    return m_functions[call.function] || m_sites[call.site] ||
           (call.hasCommand() && m_works[m_trace.commands[call.command()].work]);
}

std::optional<Event> Search::next(Index from, int direction) const
{
    const auto count = std::ssize(m_trace.calls);
    std::ptrdiff_t at = from != none ? from : direction > 0 ? -1 : count;
    for (std::ptrdiff_t tried = 0; tried < count; ++tried) {
        at += direction;
        at = at >= count ? 0 : at < 0 ? count - 1 : at;
        if (!matches({static_cast<Index>(at)}))
            continue;
        const auto& call = m_trace.calls[static_cast<std::size_t>(at)];
        const auto* command = call.hasCommand() ? &m_trace.commands[call.command()] : nullptr;
        return Event{static_cast<Index>(at), command && m_works[command->work] && command->timed != Timed::No};
    }
    return {};
}

} // namespace clscope::trace
