// The same bytes sent again to a buffer that nothing has changed.
#include "rules/rule.h"

namespace clscope::trace {

namespace {

/// On a CPU a large upload also sweeps the kernels' data out of the caches, at a cost that a trace does not show.
Amount savingWithout(Facts& facts, const Instances& again)
{
    auto saving = facts.untracedCostOf(again);
    if (facts.deviceAt(again.call).isCpu && again.bytes / again.count >= MiB)
        saving.high +=
            std::min(2 * saving.high, inSeconds(facts.summary.breakdown[static_cast<std::size_t>(Activity::Kernels)]));
    return saving;
}

} // namespace

Findings repeatedUpload(Facts& facts)
{
    std::map<Index, Instances> places;
    forEachStep(facts.trace, facts.summary.span, [&](const Step& step) {
        if (step.command.repeatsUpload)
            places[step.call.site].add(facts.indexOf(step.call), facts.costOf(step), step.work.bytes);
    });
    Findings findings;
    for (const auto& [site, again] : places)
        if (again.count >= 3)
            findings.push_back(
                again.finding(formatted("{} at {} send what the buffer already holds, by a sampled hash of the data.",
                                        again.described("upload"), facts.where(again.call)),
                              savingWithout(facts, again), "Upload it once, and again only when it changes.",
                              "if (table_changed) {\n"
                              "    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, size, table, 0, NULL, NULL);\n"
                              "    table_changed = 0;\n}"));
    return findings;
}

} // namespace clscope::trace
