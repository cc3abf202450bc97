// Builds, commands and allocations that failed. What programs try on purpose does not count.
#include "trace/rules/rule.h"

#include "model/opencl_errors.h"

namespace clscope::trace {
namespace {

constexpr const char* buildSnippet =
    "if (clBuildProgram(program, 1, &device, options, NULL, NULL) != CL_SUCCESS) {\n"
    "    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);\n"
    "    fprintf(stderr, \"%s\\n\", log);\n}";
constexpr const char* callSnippet = "if (error != CL_SUCCESS) { /* after each call */\n"
                                    "    fprintf(stderr, \"%s:%d: OpenCL error %d\\n\", __FILE__, __LINE__, error);\n"
                                    "    exit(1);\n}";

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

std::string firstErrorIn(const Trace& trace, Index call)
{
    const auto* build = findBy(trace.builds, &Build::call, call);
    if (!build || build->log.empty())
        return {};
    const auto lines = split(build->log, '\n');
    const auto* error =
        findBy(lines, [](const std::string& line) { return line.find("error") != std::string::npos; }, true);
    return formatted(" The log says: \"{}\".", (error ? *error : lines.front()).substr(0, 200));
}

} // namespace

Findings failedCall(Facts& facts)
{
    const auto& trace = facts.trace;
    std::map<std::tuple<Index, Index, int>, Instances> failures;
    Index lastLaunch = 0;
    const auto add = [&](Index index, int error) {
        failures[{Index{trace.calls[index].site}, Index{trace.calls[index].function}, error}].add(
            index, facts.secondsOf(index));
    };
    for (const auto& call : facts.calls())
        if (call.result != 0 && mustSucceed(call.info()) && !trace.probes.contains(facts.indexOf(call)))
            add(facts.indexOf(call), call.result);
        else if (call.hasCommand() && call.info().action <= Action::Replay)
            lastLaunch = facts.indexOf(call);
    for (const auto& [call, error] : trace.failedCommands)
        if (facts.covers(call))
            add(call, error);

    Findings findings;
    for (const auto& [key, failed] : failures) {
        const auto& call = trace.calls[failed.call];
        // It looked for an optional kernel, and went on with others.
        if (call.result == invalidKernelName && lastLaunch > failed.call &&
            std::ranges::none_of(failures,
                                 [](const auto& other) { return std::get<int>(other.first) == invalidKernel; }))
            continue;
        auto text = formatted("{}{} at {} failed{} with {}.{}", call.result ? "" : "The command of ", call.info().name,
                              trace.sites[call.site].label(), failed.count > 1 ? " " + many(failed.count, "time") : "",
                              errorCodeName(std::get<int>(key)), firstErrorIn(trace, failed.call));
        if (lastLaunch < failed.call && trace.status == TraceStatus::Complete && trace.exitStatus == 0)
            text += " No kernel ran after it, so the program may have fallen back to the CPU.";
        findings.push_back(failed.finding(text, {}, "Find out why it fails, and have the program say so when it does.",
                                          isBuilding(call) ? buildSnippet : callSnippet));
        findings.back().unpriced = Finding::Unpriced::HasNoPrice;
    }
    return findings;
}

} // namespace clscope::trace
