// The same source built again, or a run that goes mostly to the compiler.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

/// One trace cannot tell a cold cache from a driver that has none, so the next run may be quick by itself.
Habits loadBinaries(Facts& facts, const std::vector<Index>& builds)
{
    constexpr Time longestQuery = 1'000'000;
    Habit habit{Pattern::SlowBuilds};
    const auto spare = habit.edit.define({.removes = true, .doubtful = true});
    for (const auto& call : facts.calls()) {
        const bool compilesBinary = call.info().action == Action::ProgramInfo && call.span().length() > longestQuery;
        if (compilesBinary || call.info().action == Action::Link) {
            habit.edit.apply(spare, facts.trace.indexOf(call));
            habit.all.seconds += inSeconds(call.span().length());
            habit.relatedSeconds += compilesBinary ? inSeconds(call.span().length()) : 0;
        }
    }
    for (const auto build : builds)
        habit.all.add(build, facts.secondsOf(build));
    if (builds.empty() || habit.all.seconds < std::max(0.25, facts.seconds / 5))
        return {};
    const auto loading = facts.pricing.empty() ? std::nullopt : facts.pricing.front().of(Price::BinaryBuild);
    if (!loading)
        habit.unpriced = Finding::Unpriced::NeedsCurves;
    const auto load = habit.edit.define({.doubtful = true, .callTakes = loading});
    for (const auto build : builds)
        habit.edit.apply(load, build);
    return {habit};
}

} // namespace

Habits buildTime(Facts& facts)
{
    const auto& trace = facts.trace;
    std::map<std::tuple<Index, Word, std::string>, std::size_t> built;
    std::map<Index, Habit> repeats;
    std::vector<Index> firsts;
    for (const auto* build : facts.summary.builds) {
        if (build->program == none || !trace.programs[build->program].source || trace.calls[build->call].result != 0)
            continue;
        const auto& program = trace.programs[build->program];
        // Each further device may need a build of its own.
        if (++built[{program.process, program.source, build->options}] <=
            std::max<std::size_t>(1, trace.devices.size())) {
            firsts.push_back(build->call);
            continue;
        }
        auto& habit = repeats[trace.calls[build->call].site];
        habit.all.add(build->call, facts.secondsOf(build->call));
        habit.edit.remove(build->call);
    }
    auto habits = loadBinaries(facts, firsts);
    append(habits, habitsAmong(repeats, 1, Pattern::RepeatedBuild));
    return habits;
}

} // namespace clscope::trace
