// A kernel object that is made anew for each launch.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

/// The call that sets a new kernel's first argument. Before it, a binding such as PyOpenCL wraps the kernel.
const Call* firstSetting(std::span<const Call> from)
{
    constexpr std::size_t mostCalls = 64;
    const auto& made = from.front();
    for (const auto& call : from.subspan(1, std::min(mostCalls, from.size() - 1))) {
        using enum Action;
        if (call.thread == made.thread &&
            !contains(std::array{Other, Query, CountedQuery, ReleaseOwner, ProgramInfo}, call.info().action))
            return call.info().action == SetArgument && call.kernel() == made.kernel() ? &call : nullptr;
    }
    return nullptr;
}

struct Made {
    Habit habit;
    std::set<Index> kernels;                      ///< that it makes again
    std::set<Index> allKernels;                   ///< that it makes
    std::vector<std::pair<Index, Index>> wrapped; ///< from making to setting
};

} // namespace

Habits kernelChurn(Facts& facts)
{
    constexpr Time shortestWrapping = 2000; // less may be the tracing itself
    const auto& trace = facts.trace;
    std::map<Index, Made> places;
    std::vector<Made*> makers(trace.kernels.size()); ///< where each was made last
    std::vector<std::size_t> spares(makers.size());  ///< that were released, and have not been made again
    for (const auto& call : facts.calls()) {
        const auto action = call.info().action;
        if (call.link == none || (action != Action::CreateKernel && action != Action::ReleaseKernel))
            continue;
        const auto index = trace.indexOf(call);
        auto*& maker = makers[call.kernel()];
        if (action == Action::CreateKernel)
            places[call.site].allKernels.insert(call.kernel());
        if (action == Action::ReleaseKernel) {
            ++spares[call.kernel()];
            if (maker)
                maker->habit.edit.remove(index);
        } else if (spares[call.kernel()] > 0) { // several at once, as for threads, are no churn
            --spares[call.kernel()];
            maker = &places[call.site];
            maker->habit.all.add(index, facts.secondsOf(index));
            maker->habit.edit.remove(index);
            maker->kernels.insert(call.kernel());
            if (const auto* set = firstSetting(std::span(trace.calls).subspan(index));
                set && set->start - call.end - trace.ownTimeAfter(index) > shortestWrapping)
                maker->wrapped.emplace_back(index, trace.indexOf(*set));
        }
    }
    Habits habits;
    for (auto& [site, made] : places) {
        auto& habit = made.habit;
        if (habit.all.count < 16)
            continue;
        habit.pattern = Pattern::KernelChurn;
        habit.relatedCount = made.kernels.size();
        habit.mostAtOnce = made.allKernels.size();
        // A binding wraps every one. A pause now and then is something else.
        if (const auto unwrap = habit.edit.define({.dropsGap = true, .likelihood = Likelihood::Doubtful});
            2 * made.wrapped.size() > habit.all.count)
            for (const auto& [from, to] : made.wrapped)
                for (auto call = from + 1; call <= to; ++call)
                    if (trace.calls[call].thread == trace.calls[from].thread) {
                        habit.edit.apply(unwrap, call);
                        habit.relatedSeconds += call == to ? facts.workBetween(from, to) : 0;
                    }
        habits.push_back(std::move(habit));
    }
    return habits;
}

} // namespace clscope::trace
