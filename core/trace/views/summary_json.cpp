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
    return {{"code", finding.code},
            {"title", finding.title},
            {"text", finding.text},
            {"count", finding.count},
            {"saving_seconds", part(&Amount::seconds)},
            {"saving_low", part(&Amount::low)},
            {"saving_high", part(&Amount::high)},
            {"where", whereOf(profile, finding)},
            {"at_seconds", inSeconds(profile.trace->calls[finding.call].start)},
            {"fix", finding.fix},
            {"snippet", finding.snippet}};
}

/// Each function's call sites, the most frequent first.
Out sitesJson(const Profile& profile, const std::vector<CallRow>& bySite, const std::string& name)
{
    auto sites = Out::array();
    for (const auto& row : bySite)
        if (row.name == name)
            sites.push_back({{"where", profile.trace->sites[row.site].label()},
                             {"count", row.count},
                             {"seconds", row.times.seconds()}});
    return sites;
}

} // namespace

std::string summaryJson(const Profile& profile)
{
    const auto& trace = *profile.trace;
    const auto& summary = profile.summary;
    const auto bySite = callsBySite(trace, summary.span);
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
    for (std::size_t i = 0; i < activityCount; ++i)
        out["time"][replaced(nameOf(static_cast<Activity>(i)), " ", "_")] = inSeconds(summary.breakdown[i]);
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
