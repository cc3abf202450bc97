// Launches that are shorter than launching takes, or too small to fill the device.
#include "rules/rule.h"

namespace clscope::trace {
namespace {

/// Without curves, this is taken for the cost of a launch. Few drivers are faster.
constexpr double leastLaunchSeconds = 8e-6;
/// No driver takes longer to launch.
constexpr double mostLaunchSeconds = 200e-6;

struct Launches {
    Instances all;    ///< its seconds are the kernels'
    Instances joined; ///< those that follow another launch, with what they cost the program
    double joinedKernels = 0;
    Instances narrow;
};

bool leavesUnitsIdle(const Work& work, const TracedDevice& device)
{
    double group = 1;
    for (std::size_t i = 0; i < work.dimensions; ++i)
        group *= std::max<std::uint16_t>(1, work.local[i]);
    // A compute unit takes whole groups, and on a GPU a warp at least.
    return 2 * work.items() <= static_cast<double>(device.computeUnits) * std::max(group, device.isCpu ? 1.0 : 32.0);
}

std::optional<Finding> tooShort(Facts& facts, const std::string& name, const Launches& launches)
{
    const auto& [all, joined, joinedKernels, narrow] = launches;
    const double mean = all.seconds / static_cast<double>(all.count);
    if (joined.count < 100 || mean > mostLaunchSeconds || !facts.matters(joined.seconds - joinedKernels))
        return {};
    const auto roundTrip = facts.pricesAt(all.call).of(Price::RoundTrip);
    const auto backToBack = facts.pricesAt(all.call).of(Price::BackToBack);
    if (mean >= (roundTrip ? roundTrip->seconds : leastLaunchSeconds))
        return {};
    // An empty kernel's event has a length too, so only what is beyond that must still be done.
    std::optional<Amount> saving;
    if (backToBack)
        saving = Amount{joined.seconds} -
                 Amount{std::max(0.0, joinedKernels - backToBack->seconds * static_cast<double>(joined.count)), 0,
                        joinedKernels};
    return joined.finding(
        formatted("{} of {} at {} follow another launch, and run for only {} each{}.", many(joined.count, "launch"),
                  name, facts.where(joined.call), all.each(),
                  roundTrip ? ", where launching and waiting takes " + formatSeconds(roundTrip->seconds) : ""),
        saving, "Do more in each launch: cover all the pieces with one range, or fuse neighbouring kernels.",
        "size_t global[2] = {items, pieces}; /* get_global_id(1) is the piece */\n"
        "clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, NULL, 0, NULL, NULL);");
}

Finding tooNarrow(Facts& facts, const std::string& name, const Instances& narrow)
{
    const auto& trace = facts.trace;
    auto finding = narrow.finding(
        formatted("{} of {} at {} take {}, but a range of {} leaves half or more of the device's {} idle.",
                  many(narrow.count, "launch"), name, facts.where(narrow.call), formatSeconds(narrow.seconds),
                  trace.detailsOf(trace.workOf(trace.commands[trace.calls[narrow.call].subject])),
                  many(facts.deviceAt(narrow.call).computeUnits, "compute unit")),
        {}, "Split the work among more work-groups, several for each compute unit.",
        "size_t global = count; /* one work-item for each element, in place of a loop */\n"
        "clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);");
    finding.unpriced = Finding::Unpriced::HasNoPrice;
    return finding;
}

} // namespace

Findings tinyKernels(Facts& facts)
{
    const auto& trace = facts.trace;
    std::vector<Launches> kernels(trace.kernelNames.size());
    std::vector<bool> afterLaunch(trace.queues.size());
    std::vector<bool> warm(trace.works.size()); ///< a first launch may wait for the compiler
    forEachStep(trace, facts.summary.span, [&](const Step& step) {
        const auto queue = static_cast<std::size_t>(step.command.queue);
        const bool launches = step.work.kind == WorkKind::Kernel && step.command.timed != Timed::No;
        if (launches) {
            auto& kernel = kernels[step.work.kernel];
            const auto call = facts.indexOf(step.call);
            const double seconds = inSeconds(step.command.span().length());
            kernel.all.add(call, seconds);
            if (afterLaunch[queue] && warm[step.command.work] && seconds < mostLaunchSeconds) {
                kernel.joined.add(call, facts.costOf(step));
                kernel.joinedKernels += seconds;
            }
            if (seconds > mostLaunchSeconds && leavesUnitsIdle(step.work, trace.deviceOf(step.command)))
                kernel.narrow.add(call, seconds);
        }
        afterLaunch[queue] = launches;
        warm[step.command.work] = true;
    });

    Findings findings;
    for (std::size_t i = 0; i < kernels.size(); ++i)
        if (const auto finding = tooShort(facts, trace.kernelNames[i], kernels[i]))
            findings.push_back(*finding);
        else if (kernels[i].narrow.seconds > facts.activeSeconds / 4 && facts.matters(kernels[i].narrow.seconds))
            findings.push_back(tooNarrow(facts, trace.kernelNames[i], kernels[i].narrow));
    return findings;
}

} // namespace clscope::trace
