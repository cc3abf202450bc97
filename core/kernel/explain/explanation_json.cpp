// An explanation for scripts. Its keys are a contract: add freely, rename nothing.
#include "kernel/explain/explanation.h"

#include "model/json_mapping.h"

namespace clscope::explain {
namespace {

using json::Out;
using json::write;

Out wholeNumber(double count)
{
    return write(std::round(count));
}

Out ratioOrNull(bool applies, double part, double whole)
{
    return applies && whole > 0 ? write(std::round(100 * part / whole) / 100) : Out();
}

/// Begins an object with its line, and its file if that is an included one.
Out placed(const Explanation& explanation, unsigned line, const Out& members)
{
    const auto& place = explanation.lineAt(line);
    Out out{{"line", place.number}};
    if (!place.file.empty())
        out["file"] = place.file;
    out.update(members);
    return out;
}

Out totalsJson(Totals totals)
{
    return {{"bytes_read", wholeNumber(totals.bytesRead)},
            {"bytes_written", wholeNumber(totals.bytesWritten)},
            {"fp32", wholeNumber(totals.operations[operation::fp32])},
            {"fp64", wholeNumber(totals.operations[operation::fp64])},
            {"fp16", wholeNumber(totals.operations[operation::fp16])},
            {"integer", wholeNumber(totals.operations["integer"])},
            {"active_lanes", ratioOrNull(true, totals.activeLanes, 1)}};
}

Out accessJson(const Explanation& explanation, const Access& access)
{
    const bool isCpu = explanation.subject.architecture.isCpu;
    const auto& counts = explanation.subject.counts;
    return placed(
        explanation, access.line,
        {{"buffer", access.buffer},
         {"space", nameOf(access.space)},
         {"kind", nameOf(access.kind)},
         {"requests", wholeNumber(access.requests)},
         {"bytes", wholeNumber(access.bytes)},
         {"active_lanes", ratioOrNull(true, access.lanes, access.requests)},
         {"sectors_per_request", ratioOrNull(access.sectors > 0, access.sectors, access.requests)},
         {"conflict_ways", ratioOrNull(access.space == Space::Local && !isCpu, std::max(access.passes, access.requests),
                                       std::max(access.leastPasses, access.requests))},
         {"atomic_turns", ratioOrNull(access.kind == AccessKind::Atomic, access.passes, access.requests)},
         {"cache_lines_per_item", ratioOrNull(isCpu && access.sectors > 0, access.newBursts,
                                              counts.groupItems() * static_cast<double>(counts.groups))}});
}

Out findingJson(const Explanation& explanation, const Finding& finding)
{
    Out out{{"code", codeOf(finding.cause)}};
    out.update(placed(
        explanation, finding.line,
        {{"other_lines", mapped(finding.otherLines, [&](unsigned line) { return explanation.lineAt(line).number; })},
         {"title", finding.title},
         {"text", finding.text},
         {"fix", finding.fix},
         {"speedup", ratioOrNull(finding.speedup.has_value(), finding.speedup.value_or(0), 1)},
         {"after_earlier_fixes", finding.isMasked}}));
    return out;
}

} // namespace

std::string jsonOf(const Explanation& explanation)
{
    const auto& subject = explanation.subject;
    const auto& [counts, resources] = std::tie(subject.counts, subject.resources);
    const bool isCounted = counts.problem.empty();
    Out out{{"format", "clscope-explanation"},
            {"version", 1},
            {"kernel", subject.setup.kernel},
            {"device", subject.device},
            {"lanes", subject.architecture.lanes},
            {"seconds",
             write(subject.seconds || !subject.timingProblem.empty() ? subject.seconds : explanation.modelSeconds)},
            {"measured", subject.seconds.has_value()},
            {"model_seconds", write(explanation.modelSeconds)},
            {"bound", explanation.bound},
            {"verdict", explanation.verdict},
            {"simulation_problem", isCounted ? Out() : Out(counts.problem)},
            {"timing_problem", subject.timingProblem.empty() ? Out() : Out(subject.timingProblem)},
            {"size", counts.size},
            {"global", counts.global},
            {"local", counts.group},
            {"groups", {{"simulated", counts.simulatedGroups}, {"all", counts.groups}}},
            {"totals", isCounted ? totalsJson(Totals(counts)) : Out()},
            {"resources",
             {{"registers", write(resources.registers)},
              {"spilled_bytes", write(resources.spilledBytes)},
              {"private_bytes", write(resources.privateBytes)},
              {"local_bytes", write(resources.localBytes)},
              {"vectorised", write(resources.isVectorised)},
              {"occupancy", ratioOrNull(isCounted, explanation.occupancy.share, 1)}}},
            {"roofline", Out()},
            {"limits", Out::object()}};
    if (isCounted)
        out["totals"]["memory_bytes"] = wholeNumber(explanation.memoryBytes);
    if (const auto& roofline = explanation.roofline)
        out["roofline"] = {{"intensity", roofline->intensity}, {"flops", roofline->flops}, {"roof", roofline->roof}};
    for (const auto& [limit, seconds] : explanation.limits)
        out["limits"][codeOf(limit)] = explanation.modelSeconds ? Out(seconds) : Out();
    for (const char* list : {"lines", "accesses", "findings", "minor_findings", "errors"})
        out[list] = Out::array();
    for (const auto& [line, share] : explanation.shares) {
        out["lines"].push_back(placed(explanation, line, totalsJson(Totals(counts, line))));
        out["lines"].back()["share"] = ratioOrNull(true, share, 1);
    }
    for (const auto& access : counts.accesses)
        out["accesses"].push_back(accessJson(explanation, access));
    for (const auto& finding : explanation.findings)
        out[finding.minor ? "minor_findings" : "findings"].push_back(findingJson(explanation, finding));
    for (const auto& error : counts.errors) {
        out["errors"].push_back({{"code", error.code}});
        out["errors"].back().update(placed(explanation, error.line, {{"text", explanation.textOf(error)}}));
    }
    out["notes"] = explanation.notes;
    return json::dump(out, 2) + '\n';
}

} // namespace clscope::explain
