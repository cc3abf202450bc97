// Programs that were built, and none of whose kernels was launched.
#include "trace/rules/rule.h"

namespace clscope::trace {

Habits unusedBuild(Facts& facts)
{
    const auto& trace = facts.trace;
    // What is missing from a trace may have launched them. And a program that launches nothing is a compiler.
    if (trace.status != TraceStatus::Complete || trace.window == Window::Closed ||
        std::ranges::any_of(trace.processes, [](const Process& one) { return one.unseenFrom != none; }) ||
        std::ranges::none_of(trace.programs, &Program::launched))
        return {};
    // What is launched from a binary may have come from any program whose binary was fetched.
    const bool launchesBinaries =
        std::ranges::any_of(trace.programs, [](const Program& one) { return one.launched() && !one.source; });
    std::map<bool, Habit> habits; // by whether they told their limits
    for (const auto* build : facts.summary.builds) {
        const auto& call = trace.calls[build->call];
        if (call.info().action == Action::Build && call.result == 0 && build->program != none &&
            !trace.programs[build->program].launched() &&
            !(launchesBinaries && trace.programs[build->program].fetchedBinary)) {
            auto& unused = habits[trace.programs[build->program].toldLimits];
            unused.all.add(build->call, facts.secondsOf(build->call));
            unused.edit.remove(build->call);
        }
    }
    if (const auto asked = habits.find(true); asked != habits.end()) {
        asked->second.dependsOnSource = true;
        asked->second.edit.makeNoSurerThan(Likelihood::Doubtful);
        asked->second.warn(Caveat::ToldLimits);
    }
    return habitsAmong(habits, 1, Pattern::UnusedBuild);
}

} // namespace clscope::trace
