// A kernel that takes much of the time. Its edit is a what-if: the kernel made twice as fast.
#include "trace/read/distribution.h"
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

/// Launches of several queues may run at once, and that time passes only once.
double secondsCoveredBy(const Facts& facts, const Habit& habit)
{
    if (facts.trace.queues.size() == 1 && !facts.trace.queues.front().outOfOrder)
        return habit.all.seconds;
    return inSeconds(lengthOfUnion(
        mapped(habit.edit.marks(), [&](const auto& mark) { return facts.commandAt(mark.first).span(); })));
}

/// Without what its rare launches lost to other programs, whose turns on a core or a card last some milliseconds.
double undisturbedSecondsOf(const Facts& facts, const Habit& habit)
{
    constexpr Time longestStall = 20'000'000;
    std::vector<Distribution> lengths(facts.trace.works.size());
    for (const auto& [call, change] : habit.edit.marks())
        lengths[facts.commandAt(call).work].add(facts.commandAt(call).span().length());
    const auto usualMost = mapped(lengths, [](const Distribution& one) { return 2 * one.quantile(0.99).value_or(0); });
    double seconds = 0;
    for (const auto& [call, change] : habit.edit.marks()) {
        const auto& command = facts.commandAt(call);
        const Time length = command.span().length();
        seconds += length < longestStall ? std::min(inSeconds(length), usualMost[command.work]) : inSeconds(length);
    }
    return seconds;
}

} // namespace

Habits slowKernel(Facts& facts)
{
    const auto& trace = facts.trace;
    std::vector<Habit> habits(trace.kernels.size());
    std::vector<bool> isHot(habits.size());
    for (const auto& row : facts.summary.kernels)
        if (row.times.seconds() >= facts.activeSeconds / 5) {
            isHot[row.kernel] = true;
            habits[row.kernel].pattern = Pattern::SlowKernel;
            habits[row.kernel].edit.define({.commandScale = {0.5}});
        }
    std::map<std::pair<Index, Index>, Instances> lines; // by kernel and site
    for (const auto& call : facts.calls())
        if (call.hasCommand() && call.info().action == Action::Launch)
            if (const auto& command = trace.commandOf(call);
                isHot[trace.workOf(command).kernel] && command.timed != Timed::No) {
                const auto kernel = trace.workOf(command).kernel;
                lines[{kernel, Index{call.site}}].add(command.call, inSeconds(command.span().length()));
                habits[kernel].edit.apply(0, command.call);
            }
    for (const auto& [key, launches] : lines)
        facts.addLine(habits[key.first], launches);
    std::erase_if(habits, [&](const Habit& one) {
        return one.all.count == 0 ||
               2 * undisturbedSecondsOf(facts, one) < std::min(one.all.seconds, 2 * facts.activeSeconds / 5);
    });
    for (auto& habit : habits)
        habit.relatedSeconds = secondsCoveredBy(facts, habit);
    return habits;
}

} // namespace clscope::trace
