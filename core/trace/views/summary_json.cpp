// A profile for scripts. Its names are a contract: add freely, rename nothing.
#include "trace/views/profile.h"

#include "model/json_mapping.h"
#include "model/opencl_errors.h"

namespace clscope::trace {
namespace {

using json::Out;

Out withTimes(Out out, const Row& row)
{
    out["seconds"] = json::write(row.seconds());
    out["median_seconds"] = json::write(row.times.quantile(0.5));
    out["longest_seconds"] = json::write(row.times.quantile(1));
    out["estimated"] = row.estimated;
    out["untimed"] = row.count - row.times.count();
    return out;
}

Out breakdownJson(const Breakdown& breakdown)
{
    Out out;
    for (std::size_t i = 0; i < activityCount; ++i)
        out[replaced(nameOf(static_cast<Activity>(i)), " ", "_")] = inSeconds(breakdown[i]);
    return out;
}

Out processJson(const Trace& trace, const Process& process)
{
    return {{"pid", process.pid},
            {"command", process.command},
            {"in_progress", mapped(process.inProgress, [&](Index call) { return trace.calls[call].info().name; })},
            {"died", process.died}};
}

Out buildJson(const Trace& trace, const Build& build)
{
    const auto& call = trace.calls[build.call];
    return {{"seconds", inSeconds(call.span().length())},
            {"options", build.options},
            {"status", call.unfinished ? "unfinished"
                       : call.result   ? "failed"
                                       : "ok"},
            {"error", call.result ? Out(errorCodeName(call.result)) : Out()},
            {"log", build.log},
            {"where", trace.sites[call.site].label()}};
}

Out findingJson(const Profile& profile, const Finding& finding)
{
    const auto part = [&](double Amount::* member) { return finding.saving ? Out(*finding.saving.*member) : Out(); };
    const auto& stacks = profile.trace->stacks;
    Strings inLibraries;
    for (auto at = finding.stack, shown = stacks.shownPart(at); at != shown; at = stacks.below(at))
        inLibraries.push_back(stacks.top(at).fullLabel());
    return {{"code", finding.code},
            {"title", finding.title},
            {"text", finding.text},
            {"count", finding.count},
            {"saving_seconds", part(&Amount::seconds)},
            {"saving_low", part(&Amount::low)},
            {"saving_high", part(&Amount::high)},
            {"where", finding.where},
            {"stack", stacks.linesOf(stacks.shownPart(finding.stack))},
            {"library_stack", inLibraries},
            {"phase", finding.phase.empty() ? Out() : Out(finding.phase)},
            {"at_seconds", inSeconds(profile.trace->calls[finding.call].start)},
            {"fix", finding.fix},
            {"snippet", finding.snippet}};
}

/// Each function's call sites, the most frequent first.
Out sitesJson(const Profile& profile, const std::vector<CallRow>& bySite, const std::string& name)
{
    auto sites = Out::array();
    for (const auto& row : bySite)
        if (const auto& site = profile.trace->sites[row.site]; row.name == name)
            sites.push_back({{"where", site.label()},
                             {"via", site.via.empty() ? Out() : Out(site.via)},
                             {"count", row.count},
                             {"seconds", row.times.seconds()}});
    return sites;
}

Out phaseJson(const Profile& profile, const Phase& phase)
{
    const auto place = static_cast<std::size_t>(&phase - profile.phases.data());
    Out out{{"kind", nameOf(phase.kind)},
            {"name", phase.span.name},
            {"from_seconds", inSeconds(phase.span.from)},
            {"seconds", inSeconds(phase.span.length())},
            {"iterations", phase.iterations ? Out(phase.iterations) : Out()}};
    if (phase.iterations) {
        const auto difference = slowestIterationOf(profile, place);
        out["where"] = phase.stack ? Out(profile.trace->stacks.top(phase.stack).label()) : Out();
        out["steady_from_seconds"] = inSeconds(phase.steady.from);
        out["typical_seconds"] = inSeconds(phase.typical);
        out["p99_seconds"] = inSeconds(phase.p99);
        out["slowest"] = {{"iteration", phase.slowestNumber},
                          {"from_seconds", inSeconds(phase.slowest.from)},
                          {"seconds", inSeconds(phase.slowest.length())},
                          {"difference", difference.empty() ? Out() : Out(difference)}};
    }
    if (phase.kind != Phase::Kind::Range)
        out["time"] = breakdownJson(profile.phasePaths[place].steady.breakdown);
    return out;
}

void addHost(Out& out, const Profile& profile)
{
    const auto& trace = *profile.trace;
    const auto& span = profile.summary.span;
    out["phases"] = mapped(profile.phases, [&](const Phase& phase) { return phaseJson(profile, phase); });
    const auto times = timesByState(trace, {span});
    for (std::size_t i = 0; i < times.size(); ++i)
        out["host_time"][std::array{"computing", "sleeping", "input_output", "waiting", "opencl",
                                    "driver_threads"}[i]] = trace.samples.empty() ? Out() : Out(inSeconds(times[i]));
    std::map<Index, Time> idle;
    for (const auto& one : functionsOf(trace.stacks, timesByStack(trace, {span, true})))
        idle[trace.stacks.functionOfTop(one.stack)] = one.own;
    out["host_functions"] = Out::array();
    for (const auto& [stack, own, total] : functionsOf(trace.stacks, timesByStack(trace, {span})))
        if (own > 0)
            out["host_functions"].push_back(
                {{"function", trace.stacks.top(stack).name()},
                 {"where", placeOfFunction(trace.stacks.top(stack))},
                 {"seconds", inSeconds(own)},
                 {"total_seconds", inSeconds(total)},
                 {"device_idle_seconds", inSeconds(idle[trace.stacks.functionOfTop(stack)])}});
    out["ranks"] = mapped(
        profile.ranks,
        [&, slowest = profile.ranks.empty() ? none : slowestOf(profile.ranks).part](const RankLoad& load) -> Out {
            const auto& part = trace.parts[load.part];
            return {{"rank", json::write(part.rank)},
                    {"file", fileName(part.file)},
                    {"host", part.host},
                    {"from_seconds", inSeconds(part.span.from)},
                    {"work_seconds", inSeconds(load.work)},
                    {"opencl_seconds", inSeconds(load.inOpenCl)},
                    {"slowest", load.part == slowest}};
        });
}

} // namespace

std::string summaryJson(const Profile& profile)
{
    const auto& trace = *profile.trace;
    const auto& summary = profile.summary;
    const auto& bySite = summary.callsBySite;
    Out out{{"format", "clscope-trace-summary"},
            {"version", 1},
            {"status", nameOf(trace.status)},
            {"seconds", inSeconds(summary.span.length())},
            {"dropped", trace.dropped},
            {"from_seconds", inSeconds(summary.span.from)},
            {"command", trace.command},
            {"host", trace.host},
            {"started", trace.started},
            {"exit_status", json::write(trace.exitStatus)},
            {"notes", caveatsOf(profile)},
            {"verdict", verdictOf(profile)},
            {"peak_device_bytes", summary.peakDeviceMemory}};
    out["time"] = breakdownJson(summary.breakdown);
    out["replay"] = {{"seconds", profile.replayedSeconds},
                     {"untraced_seconds", profile.untracedSeconds},
                     {"all_fixes_seconds", profile.withAllFixes.seconds},
                     {"all_fixes_low", profile.withAllFixes.low},
                     {"all_fixes_high", profile.withAllFixes.high}};
    out["critical_path"] = mapped(profile.criticalPath, [&](const PathPart& part) -> Out {
        return {{"kind", std::array{"build", "kernel", "transfer", "wait", "call",
                                    "host"}[static_cast<std::size_t>(part.activity)]},
                {"name", part.kernel == none ? part.name : trace.kernels[part.kernel].name},
                {"where", part.site ? Out(trace.sites[part.site].label()) : Out()},
                {"seconds", inSeconds(part.time)}};
    });
    addHost(out, profile);
    out["captures"] = mapped(trace.captures, [](const CapturedKernel& capture) -> Out {
        return {{"kernel", capture.kernel},
                {"setup", capture.setup.empty() ? Out() : Out(capture.setup)},
                {"note", trimmed(capture.remark + " " + (capture.explanation.empty() ? capture.brief : ""))}};
    });
    out["explanations"] = Out::array();
    for (const auto& capture : trace.captures) // deep nesting in a damaged file must not overflow the stack
        if (auto explanation = Out::parse(
                capture.explanation, [](int depth, auto, auto&) { return depth < 8; }, false);
            explanation.is_object())
            out["explanations"].push_back(std::move(explanation));
    out["devices"] = mapped(trace.devices, [](const TracedDevice& device) -> Out {
        return {{"name", device.name}, {"platform", device.platform}, {"driver", device.driver}};
    });
    out["processes"] = mapped(trace.processes, [&](const Process& process) { return processJson(trace, process); });
    out["calls"] = mapped(summary.calls, [&](const CallRow& row) {
        return withTimes({{"name", row.name},
                          {"count", row.count},
                          {"errors", row.errors},
                          {"sites", sitesJson(profile, bySite, row.name)}},
                         row);
    });
    out["kernels"] = mapped(summary.kernels, [&](const KernelRow& row) {
        const auto work = row.commonestWork == none ? Work() : trace.works[row.commonestWork];
        const auto sides = [&](const auto& sizes) {
            return std::vector<std::uint64_t>(sizes.begin(), sizes.begin() + work.dimensions);
        };
        return withTimes({{"name", trace.kernels[row.kernel].name},
                          {"program", trace.kernels[row.kernel].twin ? Out(trace.kernels[row.kernel].twin) : Out()},
                          {"launches", row.count},
                          {"global", sides(work.global)},
                          {"local", work.local[0] ? Out(sides(work.local)) : Out()}},
                         row);
    });
    out["transfers"] = mapped(summary.transfers, [](const TransferRow& row) {
        return withTimes({{"direction", nameOf(row.direction)},
                          {"route", nameOf(row.route)},
                          {"count", row.count},
                          {"bytes", row.bytes},
                          {"device_seconds", row.onDevice.count() ? Out(row.onDevice.seconds()) : Out()}},
                         row);
    });
    out["builds"] = mapped(summary.builds, [&](const Build* build) { return buildJson(trace, *build); });
    out["findings"] = mapped(profile.findings, [&](const Finding& finding) { return findingJson(profile, finding); });
    out["minor_findings"] =
        mapped(profile.minor, [&](const Finding& finding) { return findingJson(profile, finding); });
    return json::dump(out, 2) + '\n';
}

} // namespace clscope::trace
