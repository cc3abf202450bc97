// The same source built again, or a run that goes mostly to the compiler.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

constexpr const char* buildOnceFix = "Build the program once, and keep it.";
constexpr const char* buildOnceSnippet = "static cl_program program; /* one for each context */\n"
                                         "if (!program) {\n"
                                         "    program = clCreateProgramWithSource(context, 1, &source, NULL, &error);\n"
                                         "    clBuildProgram(program, 1, &device, options, NULL, NULL);\n}";
constexpr const char* binariesFix =
    "Save each program's binary, keyed by source, options and driver version, and load it on later runs.";
constexpr const char* binariesSnippet =
    "clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL); /* first run */\n"
    "program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, &error);\n"
    "clBuildProgram(program, 1, &device, options, NULL, NULL);";

Findings slowBuilds(Facts& facts, const Instances& first)
{
    Instances fetching;
    for (const auto& call : facts.calls())
        if (call.info().action == Action::ProgramInfo && call.span().length() > 1'000'000)
            fetching.add(facts.indexOf(call), inSeconds(call.span().length()));
    const double seconds = first.seconds + fetching.seconds;
    const double whole = inSeconds(facts.summary.span.length());
    if (first.count == 0 || seconds < std::max(0.25, whole / 5))
        return {};
    auto text = formatted("Building {} from source, as at {}, takes {} of {}.", many(first.count, "program"),
                          facts.where(first.call), formatSeconds(seconds), formatSeconds(whole));
    if (fetching.count > 0)
        text += formatted(" {} of that is in clGetProgramInfo, where this driver compiles binaries.",
                          formatSeconds(fetching.seconds));
    const auto loading = facts.pricing.empty() ? std::nullopt : facts.pricing.front().of(Price::BinaryBuild);
    // One trace cannot tell a cold cache from a driver that has none, so the next run may be quick by itself.
    const auto saving =
        loading ? std::optional(Amount{seconds, 0} - *loading * static_cast<double>(first.count)) : std::nullopt;
    if (findBy(facts.trace.programs, &Program::savedBinary, true))
        return {first.finding(text, saving,
                              "The program saves its binaries, so this may have been a cold start. Trace it again; if "
                              "this stays, its cache does not work.",
                              binariesSnippet)};
    return {first.finding(
        text + " The driver's own cache, if it was cold, may save some of that by itself: trace it again to see.",
        saving, binariesFix, binariesSnippet)};
}

} // namespace

Findings buildTime(Facts& facts)
{
    const auto& trace = facts.trace;
    std::set<std::tuple<Index, Word, std::string>> built;
    std::map<Index, Instances> repeats;
    Instances first;
    for (const auto* build : facts.summary.builds) {
        if (trace.calls[build->call].info().action == Action::Link) // a saved binary spares that too
            first.seconds += facts.secondsOf(build->call);
        if (build->program == none || !trace.programs[build->program].source || trace.calls[build->call].result != 0)
            continue;
        const auto& program = trace.programs[build->program];
        // Each further device may need a build of its own.
        const bool isNew =
            built.emplace(program.process, program.source, build->options).second || trace.devices.size() > 1;
        (isNew ? first : repeats[trace.calls[build->call].site]).add(build->call, facts.secondsOf(build->call));
    }
    auto findings = slowBuilds(facts, first);
    for (const auto& [site, again] : repeats)
        findings.push_back(
            again.finding(formatted("{} at {} compile{} a source that was already built with the same options.",
                                    many(again.count, "build"), facts.where(again.call), again.count == 1 ? "s" : ""),
                          Amount{again.seconds}, buildOnceFix, buildOnceSnippet));
    return findings;
}

} // namespace clscope::trace
