// The same bytes sent again to a buffer that nothing has changed.
#include "trace/rules/rule.h"
#include "trace/rules/woken_launches.h"

namespace clscope::trace {

namespace {

struct Repeats {
    Instances again;
    WokenLaunches next;
};

Amount savingWithout(Facts& facts, const Repeats& repeats)
{
    const auto uploads = facts.untracedCostOf(repeats.again);
    const double lost = repeats.next.secondsLost(uploads.seconds);
    return {uploads.seconds + lost, uploads.low, uploads.high + std::max(lost, repeats.next.mostSecondsLost())};
}

} // namespace

Findings repeatedUpload(Facts& facts)
{
    std::map<Index, Repeats> places;
    Repeats* latest = nullptr;
    forEachStep(facts.trace, facts.summary.span, [&](const Step& step) {
        if (step.command.repeatsUpload) {
            latest = &places[step.call.site];
            latest->again.add(facts.indexOf(step.call), facts.costOf(step), step.work.bytes);
        } else if (auto* before = std::exchange(latest, nullptr); before && step.work.kind == WorkKind::Kernel)
            before->next.add(facts.trace, step.command);
    });
    Findings findings;
    for (const auto& [site, repeats] : places)
        if (const auto& again = repeats.again; again.count >= 3)
            findings.push_back(
                again.finding(formatted("{} at {} send what the buffer already holds, by a sampled hash of the data.",
                                        again.described("upload"), facts.where(again.call)),
                              savingWithout(facts, repeats), "Upload it once, and again only when it changes.",
                              "if (table_changed) {\n"
                              "    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, size, table, 0, NULL, NULL);\n"
                              "    table_changed = 0;\n}"));
    return findings;
}

} // namespace clscope::trace
