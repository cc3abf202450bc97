// Builds, commands and allocations that failed. What programs try on purpose does not count.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

// OpenCL's own values.
constexpr int invalidKernelName = -46;
constexpr int invalidKernel = -48;

bool mustSucceed(const FunctionInfo& info)
{
    using enum Action;
    return info.enqueues() ||
           contains(std::array{CreateBuffer, CreateImage, AllocateSvm, AllocateUsm, AllocateHostUsm, Build, Compile,
                               Link, CreateKernel, SetArgument, Finish, WaitForEvents},
                    info.action);
}

} // namespace

Habits failedCall(Facts& facts)
{
    const auto& trace = facts.trace;
    std::map<std::tuple<Index, Index, int>, Instances> failures;
    Index lastLaunch = 0;
    const auto add = [&](Index index, int error) {
        failures[{Index{trace.calls[index].site}, Index{trace.calls[index].function}, error}].add(
            index, facts.secondsOf(index));
    };
    for (const auto& call : facts.calls())
        if (call.result != 0 && mustSucceed(call.info()) && !trace.probes.contains(trace.indexOf(call)))
            add(trace.indexOf(call), call.result);
        else if (call.hasCommand() && call.info().action <= Action::Replay)
            lastLaunch = trace.indexOf(call);
    for (const auto& [call, error] : trace.failedCommands)
        if (facts.covers(call))
            add(call, error);

    Habits habits;
    for (const auto& [key, failed] : failures) {
        const auto& call = trace.calls[failed.call];
        // It looked for an optional kernel, and went on with others.
        if (call.result == invalidKernelName && lastLaunch > failed.call &&
            std::ranges::none_of(failures,
                                 [](const auto& other) { return std::get<int>(other.first) == invalidKernel; }))
            continue;
        habits.push_back({.pattern = Pattern::FailedCall,
                          .all = failed,
                          .unpriced = Finding::Unpriced::HasNoPrice,
                          .relatedCall = lastLaunch,
                          .error = std::get<int>(key)});
    }
    return habits;
}

} // namespace clscope::trace
