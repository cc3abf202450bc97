// Programs that were built, and none of whose kernels was launched.
#include "trace/rules/rule.h"

namespace clscope::trace {

Findings unusedBuild(Facts& facts)
{
    const auto& trace = facts.trace;
    // What is missing from a trace may have launched them. And a program that launches nothing is a compiler.
    if (trace.status != TraceStatus::Complete || !findBy(trace.programs, &Program::launched, true))
        return {};
    Instances unused;
    for (const auto* build : facts.summary.builds) {
        const auto& call = trace.calls[build->call];
        if (call.info().action == Action::Build && call.result == 0 && build->program != none &&
            !trace.programs[build->program].launched)
            unused.add(build->call, facts.secondsOf(build->call));
    }
    if (unused.count == 0)
        return {};
    return {unused.finding(formatted("{} of the {} built, as at {}, never had a kernel launched.", unused.count,
                                     many(facts.summary.builds.size(), "program"), facts.where(unused.call)),
                           Amount{unused.seconds}, "Build each program when it is first needed.",
                           "cl_kernel kernel_for(int which) {\n"
                           "    if (!kernels[which]) kernels[which] = build_kernel(which);\n"
                           "    return kernels[which];\n}")};
}

} // namespace clscope::trace
