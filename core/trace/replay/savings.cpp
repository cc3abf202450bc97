#include "trace/replay/savings.h"

#include "trace/read/distribution.h"

#include <ranges>

namespace clscope::trace {
namespace {

/// A CPU's commands share their cores with the host and with the rest of the machine, and an edit changes how. The
/// fastest tenth of their like show how long they take when nothing is in their way.
std::vector<float> steadyLengthsOf(const Graph& graph)
{
    const auto& trace = graph.trace;
    if (std::ranges::none_of(trace.devices, &TracedDevice::isCpu))
        return {};
    std::vector<Distribution> lengths(trace.works.size());
    for (const auto& node : graph.commands)
        if (const auto& command = trace.commands[node.command]; trace.deviceOf(command).isCpu)
            lengths[command.work].add(static_cast<Time>(node.run));
    return mapped(lengths,
                  [](const Distribution& one) { return static_cast<float>(1e9 * one.quantile(0.1).value_or(0)); });
}

/// The calls that edits change.
struct Reach {
    Span starts{never, 0};
    double seconds = 0; ///< from the gap before the first until the last has ended, and its command too
    double wakings = 0; ///< those that may have woken a driver's thread, or have been woken by one
};

Reach reachOf(const Trace& trace, const std::vector<const Edit*>& edits)
{
    Reach reach;
    Index first = none;
    Time end = 0;
    for (const auto* edit : edits)
        for (const auto& [index, change] : edit->marks()) {
            const auto& call = trace.calls[index];
            first = std::min(first, index);
            end = std::max<Time>({end, call.end, call.hasCommand() ? trace.commandOf(call).end : 0});
            reach.starts = {std::min<Time>(reach.starts.from, call.start),
                            std::max<Time>(reach.starts.to, call.start + 1)};
            reach.wakings += call.hasCommand() || isWait(trace, call);
        }
    Time start = 0;
    for (auto before = first == none ? 0 : first; before-- > 0 && start == 0;)
        start = trace.calls[before].thread == trace.calls[first].thread ? trace.calls[before].end : 0;
    reach.seconds = inSeconds(end - start);
    return reach;
}

/// How far the changed calls' lengths lie from those of their like, as a factor. Each kind weighs by its time. A bare
/// wait is as long as whatever came before it, and so tells nothing.
double strayingOf(const Trace& trace, const std::vector<const Edit*>& edits)
{
    constexpr std::size_t mostLookedAt = 10'007;
    std::map<std::pair<Index, Index>, Distribution> kinds; // by site and work
    for (const auto* edit : edits)
        for (std::size_t i = 0, count = edit->marks().size(); i < std::min(count, mostLookedAt); ++i) {
            const auto& call = trace.calls[edit->marks()[count > mostLookedAt ? i * 0x9e3779b1 % count : i].first];
            if (call.hasCommand() || !isWait(trace, call))
                kinds[{Index{call.site}, call.hasCommand() ? Index{trace.commandOf(call).work} : none}].add(
                    trace.admittedSpanOf(call).length());
        }
    double logarithms = 0;
    double seconds = 0;
    for (const auto& [kind, lengths] : kinds) {
        logarithms += lengths.seconds() * std::log(lengths.straying());
        seconds += lengths.seconds();
    }
    return seconds > 0 ? std::exp(logarithms / seconds) : 1;
}

/// While the host waits, a CPU's workers fall asleep. The system may then wake two on one core, and leave them there
/// until it next balances its cores. That lasts for seconds and then stops, so a trace may have been spared it.
double crowdingAfterWaits(const Graph& graph, const std::vector<bool>& goes)
{
    constexpr Time balancingPeriod = 4'000'000;
    const auto& trace = graph.trace;
    Time crowded = 0;
    for (const auto& stall : graph.stalls)
        if (const auto& call = trace.calls[stall.call];
            stall.inCall && goes[stall.call] && !call.hasCommand() && isWait(trace, call)) {
            const auto& command = trace.commands[graph.edgesOf(stall).back().place];
            if (const auto& device = trace.deviceOf(command);
                device.isCpu && trace.workOf(command).kind == WorkKind::Kernel &&
                occupancyOf(trace.workOf(command), device) * static_cast<double>(device.computeUnits) > 1)
                crowded += std::min(command.span().length(), balancingPeriod);
        }
    return inSeconds(crowded);
}

/// A CPU's worker that keeps up with the launches falls asleep between them, and each must then wake it. Timing slows
/// the worker, so in a trace it may never have caught up.
double wakingForEachLaunch(const Graph& graph, const std::vector<bool>& goes)
{
    const auto& trace = graph.trace;
    Time waking = 0;
    for (const auto& command : trace.commands)
        if (goes[command.call] && trace.deviceOf(command).isCpu && trace.workOf(command).kind == WorkKind::Kernel)
            waking += graph.overheads[trace.deviceIndexOf(command)].latency;
    return inSeconds(waking);
}

bool onlyScales(const Change& change)
{
    return change.commandScale.seconds != 1 || change.gapScale != 1;
}

bool hasRange(const Change& change)
{
    const auto isWide = [](const Amount& one) { return one.high > one.low; };
    return change.likelihood != Likelihood::Sure ||
           std::ranges::any_of(std::array{change.callTakes.value_or(Amount()), change.commandTakes.value_or(Amount()),
                                          change.commandScale, change.commandLess, change.hostMore, change.hostLess,
                                          change.hiddenShare},
                               isWide);
}

} // namespace

Savings::Savings(const Graph& graph, const Span& span, Seconds replayed)
    : m_graph(graph), m_usual{.untraced = span}, m_replayed(std::move(replayed)), m_base(onDemand(m_usual)),
      m_steadyLengths(steadyLengthsOf(graph))
{
    if (graph.hasDoubtfulStalls())
        for (const auto coupling : {Stall::Certainty::Certain, Stall::Certainty::Possible})
            m_couplingBases[coupling] = onDemand({.untraced = span, .coupling = coupling});
}

Savings::Seconds Savings::onDemand(const Scenario& scenario, const std::vector<const Edit*>& edits) const
{
    return std::async(std::launch::deferred, [this, scenario, edits] { return replay(m_graph, scenario, edits); });
}

double Savings::replayedSeconds() const
{
    return m_replayed.get() - inSeconds(m_graph.trace.duration - m_usual.untraced.length());
}

double Savings::untracedSeconds() const
{
    return std::max(0.0, m_base.get() - inSeconds(m_graph.trace.duration - m_usual.untraced.length()));
}

double Savings::bounded(double saving) const
{
    return std::clamp(saving, 0.0, std::min(untracedSeconds(), inSeconds(m_usual.untraced.length())));
}

double Savings::expected(const std::vector<const Edit*>& edits) const
{
    return edits.empty() ? 0 : bounded(m_base.get() - replay(m_graph, m_usual, edits));
}

std::vector<Savings::Alternative> Savings::alternativesFor(const std::vector<const Edit*>& edits,
                                                           const std::optional<Span>& steadied) const
{
    using enum Scenario::Outlook;
    const bool isInDoubt =
        std::ranges::any_of(edits, [](const Edit* edit) { return std::ranges::any_of(edit->changes(), hasRange); });
    std::vector<Alternative> all;
    if (steadied) {
        // At best the edit also clears their way. At worst their way was only blocked in this run.
        Scenario steady{
            .untraced = m_usual.untraced, .outlook = Most, .steadyLengths = m_steadyLengths, .steadied = *steadied};
        const auto best = onDemand(steady, edits);
        steady.outlook = Least;
        all = {{onDemand(steady), isInDoubt ? onDemand(steady, edits) : best}, {m_base, best}};
    } else {
        all = {{m_replayed, onDemand({.keepsTurns = true}, edits)}}; // what timing costs a GPU is only an estimate
        if (isInDoubt)
            for (const auto outlook : {Least, Most})
                all.push_back({m_base, onDemand({.untraced = m_usual.untraced, .outlook = outlook}, edits)});
    }
    for (const auto& [coupling, base] : m_couplingBases)
        all.push_back({base, onDemand({.untraced = m_usual.untraced, .coupling = coupling}, edits)});
    return all;
}

Amount Savings::withRange(const std::vector<const Edit*>& edits, std::optional<double> known) const
{
    if (edits.empty())
        return {};
    const auto reach = reachOf(m_graph.trace, edits);
    const bool sharesCores = !m_steadyLengths.empty() && reach.wakings > 0;
    const auto alternatives = alternativesFor(edits, sharesCores ? std::optional(reach.starts) : std::nullopt);
    // A second thread works from the other end. More would not fit, for a replay's memory grows with the trace.
    const auto helper = std::async(std::launch::async, [alternatives] {
        for (const auto& [before, after] : alternatives | std::views::reverse)
            after.wait(), before.wait();
    });

    const double likely = known ? *known : expected(edits);
    Amount saving{likely};
    const auto admit = [&](double one) { saving = {likely, std::min(saving.low, one), std::max(saving.high, one)}; };
    if (sharesCores) {
        const auto goes = removedBy(m_graph.trace, edits);
        admit(likely + crowdingAfterWaits(m_graph, goes));
        admit(std::max(likely, wakingForEachLaunch(m_graph, goes)));
    }
    for (const auto& [before, after] : alternatives) {
        before.wait(); // first, for the helper takes it last
        admit(before.get() - after.get());
    }
    // The host's state sets what calls and waits take. Another run may get either end of what this one saw, at
    // this one's pace or at that of the curves.
    if (!std::ranges::all_of(edits,
                             [](const Edit* edit) { return std::ranges::all_of(edit->changes(), onlyScales); })) {
        const double most = std::max(likely, reach.seconds);
        const double straying = strayingOf(m_graph.trace, edits);
        for (const auto& usual : m_graph.overheads) {
            const double unsteadiness = std::max(usual.unsteadiness, straying);
            const double waking = std::min(likely, reach.wakings * usual.wakingSeconds);
            const double atTheCurvesPace = likely - waking + waking / usual.drift;
            admit(std::min(likely, atTheCurvesPace) / unsteadiness);
            admit(std::min(most, std::max(likely, atTheCurvesPace) * unsteadiness));
        }
    }
    const double unexplained = std::abs(m_replayed.get() - inSeconds(m_graph.trace.duration));
    return {likely, bounded(saving.low - unexplained), bounded(saving.high + unexplained)};
}

} // namespace clscope::trace
