// The same source built again, or a run that goes mostly to the compiler.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

/// One trace cannot tell a cold cache from a driver that has none, so the next run may be quick by itself.
Habits loadBinaries(Facts& facts, const std::vector<Index>& builds, std::uint64_t repeats)
{
    constexpr Time longestQuery = 1'000'000;
    Habit habit{.pattern = Pattern::SlowBuilds, .relatedCount = repeats};
    const auto spare = habit.edit.define({.removes = true, .likelihood = Likelihood::Doubtful});
    std::map<Index, Instances> links; // by site
    for (const auto& call : facts.calls()) {
        if (call.info().action == Action::Link)
            links[call.site].add(facts.trace.indexOf(call), inSeconds(call.span().length()));
        const bool compilesBinary = call.info().action == Action::ProgramInfo && call.span().length() > longestQuery;
        if (compilesBinary || call.info().action == Action::Link) {
            habit.edit.apply(spare, facts.trace.indexOf(call));
            habit.all.seconds += inSeconds(call.span().length());
            habit.relatedSeconds += compilesBinary ? inSeconds(call.span().length()) : 0;
        }
    }
    std::map<Index, Instances> lines;
    for (const auto build : builds)
        lines[facts.trace.calls[build].site].add(build, facts.secondsOf(build));
    for (const auto& [site, line] : lines)
        facts.addLine(habit, line);
    for (const auto& [site, line] : links) // they are not counted as programs, but may take longest
        if (line.seconds > std::exchange(habit.secondsOfLine, std::max(habit.secondsOfLine, line.seconds)))
            habit.all.call = line.call;
    habit.warn(Caveat::Linked, !links.empty());
    if (builds.empty() || habit.all.seconds < std::max(0.25, facts.seconds / 5))
        return {};
    const auto loading = facts.pricing.empty() ? std::nullopt : facts.pricing.front().of(Price::BinaryBuild);
    if (!loading)
        habit.unpriced = Finding::Unpriced::NeedsCurves;
    const auto load = habit.edit.define({.likelihood = Likelihood::Doubtful, .callTakes = loading});
    for (const auto build : builds)
        habit.edit.apply(load, build);
    return {habit};
}

/// Those of one source, with the same options, in one process.
struct Alike {
    bool anyIsLaunched = false;
    std::vector<const Program*> kept;
    std::set<Index> sites; ///< that build it
};

/// By context: one past the call of its last launch.
using LastLaunches = std::map<Index, Index>;

LastLaunches lastLaunchesOf(const Trace& trace)
{
    LastLaunches last;
    for (const auto& program : trace.programs)
        last[program.context] = std::max(last[program.context], program.launched() ? program.lastLaunch + 1 : 0);
    return last;
}

/// A program runs only in its own context. One that is no longer used could take the new one's place, unless
/// that loads a binary, which is the other fix for a new context.
bool canStandIn(const Program& kept, const Program& program, Index build, const LastLaunches& last)
{
    return kept.context == program.context || (program.source && last.at(kept.context) <= build);
}

/// The calls that make a context and its queues, and release them, up to its thread's next context. The program may
/// load a binary into each context instead.
void dropContext(const Trace& trace, Edit& edit, Index made)
{
    const auto drop = edit.define({.removes = true, .likelihood = Likelihood::Doubtful});
    for (const auto& call : std::span(trace.calls).subspan(made)) {
        using enum Action;
        if (call.thread != trace.calls[made].thread)
            continue;
        if (call.info().action == CreateContext && trace.indexOf(call) != made)
            return;
        if (contains(std::array{CreateContext, CreateQueue, CreateQueueFromList, ReleaseOwner}, call.info().action))
            edit.apply(drop, trace.indexOf(call));
    }
}

} // namespace

Habits buildTime(Facts& facts)
{
    const auto& trace = facts.trace;
    auto builds = facts.summary.builds;
    std::erase_if(builds, [&](const Build* one) { return one->program == none || trace.calls[one->call].result != 0; });
    std::map<std::tuple<Index, Word, std::string>, Alike> all;
    const auto alikeOf = [&](const Build* build) -> Alike& {
        const auto& program = trace.programs[build->program];
        return all[{program.process, program.source ? program.source : program.identity, build->options}];
    };
    std::map<Index, Habit> repeats;
    for (const auto* build : builds) {
        auto& alike = alikeOf(build);
        alike.anyIsLaunched |= trace.programs[build->program].launched();
        // One kept program would also be handed out for a source that its line builds only once.
        const Index site = trace.calls[build->call].site;
        repeats[site].mostAtOnce += alike.sites.insert(site).second;
    }
    std::vector<Index> firsts;
    std::uint64_t repeatsElsewhere = 0;
    std::set<Index> droppedContexts;
    const auto lastLaunches = lastLaunchesOf(trace);
    for (const auto* build : builds) {
        const auto& program = trace.programs[build->program];
        auto& [anyIsLaunched, kept, sites] = alikeOf(build);
        const auto standsIn = [&](const Program* one) { return canStandIn(*one, program, build->call, lastLaunches); };
        // Each further device may need a build of its own.
        if (std::ranges::count_if(kept, standsIn) < std::max<std::ptrdiff_t>(1, std::ssize(trace.devices))) {
            if (program.source)
                firsts.push_back(build->call);
            repeatsElsewhere += program.source && !kept.empty();
            if (program.launched() || !anyIsLaunched) // or else unused-build takes it out
                kept.push_back(&program);
            continue;
        }
        auto& habit = repeats[trace.calls[build->call].site];
        habit.all.add(build->call, facts.secondsOf(build->call));
        habit.warn(Caveat::CompiledApart, trace.calls[build->call].info().action == Action::Compile);
        if (!findBy(kept, &Program::context, program.context)) {
            habit.warn(Caveat::NewContexts);
            if (program.context != none && droppedContexts.insert(program.context).second)
                dropContext(trace, habit.edit, program.context);
        }
        habit.edit.remove(build->call);
    }
    auto habits = loadBinaries(facts, firsts, repeatsElsewhere);
    append(habits, habitsAmong(repeats, 1, Pattern::RepeatedBuild));
    return habits;
}

} // namespace clscope::trace
