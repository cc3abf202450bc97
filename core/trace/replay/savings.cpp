#include "trace/replay/savings.h"

#include "trace/read/distribution.h"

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

Span spanOf(const Trace& trace, const std::vector<const Edit*>& edits)
{
    Span span{never, 0};
    for (const auto* edit : edits)
        for (const auto& [call, change] : edit->marks())
            span = {std::min<Time>(span.from, trace.calls[call].start),
                    std::max<Time>(span.to, trace.calls[call].start + 1)};
    return span;
}

/// From the gap before the first changed call until the last has ended, and its command too.
double reachOf(const Trace& trace, const std::vector<const Edit*>& edits)
{
    Index first = none;
    Time end = 0;
    for (const auto* edit : edits)
        for (const auto& [index, change] : edit->marks()) {
            const auto& call = trace.calls[index];
            first = std::min(first, index);
            end = std::max<Time>({end, call.end, call.hasCommand() ? trace.commandOf(call).end : 0});
        }
    Time start = 0;
    for (auto before = first == none ? 0 : first; before-- > 0 && start == 0;)
        start = trace.calls[before].thread == trace.calls[first].thread ? trace.calls[before].end : 0;
    return inSeconds(end - start);
}

/// The changed calls that may have woken a driver's thread, or have been woken by one.
double wakingsIn(const Trace& trace, const std::vector<const Edit*>& edits)
{
    double count = 0;
    for (const auto* edit : edits)
        for (const auto& [call, change] : edit->marks())
            count += trace.calls[call].hasCommand() || isWait(trace, trace.calls[call]);
    return count;
}

/// While the host waits, a CPU's workers fall asleep. The system may then wake two on one core, and leave them there
/// until it next balances its cores. That lasts for seconds and then stops, so a trace may have been spared it.
double crowdingAfterWaits(const Graph& graph, const std::vector<const Edit*>& edits)
{
    constexpr Time balancingPeriod = 4'000'000;
    const auto& trace = graph.trace;
    const auto goes = removedBy(trace, edits);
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
double wakingForEachLaunch(const Graph& graph, const std::vector<const Edit*>& edits)
{
    const auto& trace = graph.trace;
    const auto goes = removedBy(trace, edits);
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

Savings::Savings(const Graph& graph, const Span& span, std::shared_future<double> replayed)
    : m_graph(graph), m_usual{.untraced = span}, m_replayed(std::move(replayed)), m_base(replay(graph, m_usual)),
      m_steadyLengths(steadyLengthsOf(graph))
{
}

double Savings::replayedSeconds() const
{
    return m_replayed.get() - inSeconds(m_graph.trace.duration - m_usual.untraced.length());
}

double Savings::untracedSeconds() const
{
    return std::max(0.0, m_base - inSeconds(m_graph.trace.duration - m_usual.untraced.length()));
}

double Savings::bounded(double saving) const
{
    return std::clamp(saving, 0.0, std::min(untracedSeconds(), inSeconds(m_usual.untraced.length())));
}

double Savings::expected(const std::vector<const Edit*>& edits) const
{
    return edits.empty() ? 0 : bounded(m_base - replay(m_graph, m_usual, edits));
}

double Savings::couplingBase(Stall::Certainty coupling)
{
    const auto [base, isNew] = m_couplingBases.try_emplace(coupling);
    if (isNew)
        base->second = replay(m_graph, {.untraced = m_usual.untraced, .coupling = coupling});
    return base->second;
}

Amount Savings::withRange(const std::vector<const Edit*>& edits, double expected)
{
    using enum Scenario::Outlook;
    Amount saving{expected};
    if (edits.empty())
        return saving;
    const auto later = [&](const Scenario& scenario, const std::vector<const Edit*>& some) {
        return std::async(std::launch::async, [this, scenario, some] { return replay(m_graph, scenario, some); });
    };
    const auto admit = [&](double one) { saving = {expected, std::min(saving.low, one), std::max(saving.high, one)}; };
    const bool isInDoubt =
        std::ranges::any_of(edits, [](const Edit* edit) { return std::ranges::any_of(edit->changes(), hasRange); });
    // Up to three replays run at once. Each takes memory in proportion to the trace.
    const double wakings = wakingsIn(m_graph.trace, edits);
    if (!m_steadyLengths.empty() && wakings > 0) {
        // At best the edit also clears their way. At worst their way was only blocked in this run.
        Scenario steady{.untraced = m_usual.untraced,
                        .outlook = Most,
                        .steadyLengths = m_steadyLengths,
                        .steadied = spanOf(m_graph.trace, edits)};
        const auto best = later(steady, edits).share();
        steady.outlook = Least;
        const auto worst = isInDoubt ? later(steady, edits).share() : best;
        const double unedited = replay(m_graph, steady);
        admit(unedited - worst.get());
        admit(m_base - best.get());
        admit(expected + crowdingAfterWaits(m_graph, edits));
        admit(std::max(expected, wakingForEachLaunch(m_graph, edits)));
    } else {
        auto traced = later({.keepsTurns = true}, edits); // what timing costs a GPU is only an estimate
        if (isInDoubt) {
            auto best = later({.untraced = m_usual.untraced, .outlook = Most}, edits);
            admit(m_base - replay(m_graph, {.untraced = m_usual.untraced, .outlook = Least}, edits));
            admit(m_base - best.get());
        }
        admit(m_replayed.get() - traced.get());
    }
    if (m_graph.hasDoubtfulStalls())
        for (const auto coupling : {Stall::Certainty::Certain, Stall::Certainty::Possible})
            admit(couplingBase(coupling) -
                  replay(m_graph, {.untraced = m_usual.untraced, .coupling = coupling}, edits));
    // The host's state sets what launching and waiting take. Another run may get either end of what this one saw, at
    // this one's pace or at that of the curves.
    if (!std::ranges::all_of(edits,
                             [](const Edit* edit) { return std::ranges::all_of(edit->changes(), onlyScales); })) {
        const double most = std::max(expected, reachOf(m_graph.trace, edits));
        for (const auto& usual : m_graph.overheads) {
            const double waking = std::min(expected, wakings * usual.wakingSeconds);
            const double atTheCurvesPace = expected - waking + waking / usual.drift;
            admit(std::min(expected, atTheCurvesPace) / usual.unsteadiness);
            admit(std::min(most, std::max(expected, atTheCurvesPace) * usual.unsteadiness));
        }
    }
    const double unexplained = std::abs(m_replayed.get() - inSeconds(m_graph.trace.duration));
    return {expected, bounded(saving.low - unexplained), bounded(saving.high + unexplained)};
}

} // namespace clscope::trace
