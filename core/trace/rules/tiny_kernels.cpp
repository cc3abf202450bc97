// Launches that are shorter than launching takes, or too small to fill the device, or its lanes.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

/// Without curves, this is taken for the cost of a launch. Few drivers are faster.
constexpr double leastLaunchSeconds = 10e-6;
/// No driver takes longer to launch.
constexpr double mostLaunchSeconds = 200e-6;

struct Launches {
    Instances all;    ///< its seconds are the kernels'
    Instances joined; ///< those that follow another launch, with what they cost the program
    double joinedKernels = 0;
    Instances narrow;
    Instances scattered; ///< in very small work-groups
};

double groupSizeOf(const Work& work)
{
    double group = 1;
    for (std::size_t i = 0; i < work.dimensions; ++i)
        group *= std::max<std::uint16_t>(1, work.local[i]);
    return group;
}

/// A GPU's lanes work in 16s at least. On a CPU, one long work-item to a group is a good plan, and only brief ones
/// suffer.
bool isScattered(const Work& work, const TracedDevice& device, double seconds)
{
    const auto units = static_cast<double>(device.computeUnits);
    return work.local[0] > 0 && groupSizeOf(work) <= (device.isCpu ? 2 : 4) && work.items() >= 256 * units &&
           (!device.isCpu || seconds * units / work.items() < 100e-9);
}

/// The share of the compute units that a launch can keep busy. Each takes whole groups, and on a GPU a warp at least.
double occupancyOf(const Work& work, const TracedDevice& device)
{
    return std::min(1.0, work.items() / static_cast<double>(device.computeUnits) /
                             std::max(groupSizeOf(work), device.isCpu ? 1.0 : 32.0));
}

const Work& workAt(const Trace& trace, Index call)
{
    return trace.workOf(trace.commands[trace.calls[call].command()]);
}

std::optional<Finding> tooShort(Facts& facts, const std::string& name, const Launches& launches)
{
    const auto& [all, joined, joinedKernels, narrow, scattered] = launches;
    const double mean = all.seconds / static_cast<double>(all.count);
    if (joined.count < 100 || mean > mostLaunchSeconds || !facts.matters(joined.seconds))
        return {};
    const auto roundTrip = facts.pricesAt(all.call).of(Price::RoundTrip);
    const auto emptyEvent = facts.pricesAt(all.call).of(Price::EmptyEvent).value_or(Amount());
    if (mean >= (roundTrip ? roundTrip->seconds : leastLaunchSeconds))
        return {};
    // An empty kernel's event has a length too. What is beyond that must still be done, but by all the compute units.
    const double work = std::max(0.0, joinedKernels - emptyEvent.seconds * static_cast<double>(joined.count));
    const double occupancy = occupancyOf(workAt(facts.trace, all.call), facts.deviceAt(all.call));
    const auto saving =
        roundTrip ? std::optional(Amount{joined.seconds} - Amount{work * occupancy, 0, work}) : std::nullopt;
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
                  trace.detailsOf(workAt(trace, narrow.call)),
                  many(facts.deviceAt(narrow.call).computeUnits, "compute unit")),
        {}, "Split the work among more work-groups, several for each compute unit.",
        "size_t global = count; /* one work-item for each element, in place of a loop */\n"
        "clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);");
    finding.unpriced = Finding::Unpriced::HasNoPrice;
    return finding;
}

Finding tooScattered(Facts& facts, const std::string& name, const Instances& scattered)
{
    auto finding = scattered.finding(
        formatted("{} of {} at {} take {}, for a range of {}. Such small work-groups leave most of the device's vector "
                  "lanes idle.",
                  many(scattered.count, "launch"), name, facts.where(scattered.call), formatSeconds(scattered.seconds),
                  facts.trace.detailsOf(workAt(facts.trace, scattered.call))),
        {},
        "Unless the kernel depends on its groups' size, let the driver choose it, or find the best with `clscope trace "
        "--capture`.",
        "clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, NULL /* local */, 0, NULL, NULL);");
    finding.unpriced = Finding::Unpriced::HasNoPrice;
    return finding;
}

} // namespace

Findings tinyKernels(Facts& facts)
{
    const auto& trace = facts.trace;
    const auto devices = trace.devices.size();
    std::vector<Launches> kernels(trace.kernelNames.size() * devices);
    std::vector<bool> afterLaunch(trace.queues.size());
    std::vector<bool> afterTransfer(trace.threads.size()); ///< on any queue
    std::vector<bool> warm(trace.works.size());            ///< a first launch may wait for the compiler
    forEachStep(trace, facts.summary.span, [&](const Step& step) {
        const auto queue = static_cast<std::size_t>(step.command.queue);
        const auto thread = static_cast<std::size_t>(step.call.thread);
        const bool launches = step.work.kind == WorkKind::Kernel && step.command.timed != Timed::No;
        if (launches) {
            auto& kernel = kernels[step.work.kernel * devices + trace.queues[queue].device];
            const auto call = facts.indexOf(step.call);
            const double seconds = inSeconds(step.command.span().length());
            kernel.all.add(call, seconds);
            if (afterLaunch[queue] && !afterTransfer[thread] && warm[step.command.work] &&
                seconds < mostLaunchSeconds) {
                // The whole call goes away, even if an earlier launch was still running during it.
                kernel.joined.add(call, std::max(facts.costOf(step), facts.secondsOf(call)));
                kernel.joinedKernels += seconds;
            }
            if (seconds > mostLaunchSeconds && occupancyOf(step.work, trace.deviceOf(step.command)) <= 0.5)
                kernel.narrow.add(call, seconds);
            else if (seconds > mostLaunchSeconds && isScattered(step.work, trace.deviceOf(step.command), seconds))
                kernel.scattered.add(call, seconds);
        }
        afterLaunch[queue] = launches;
        afterTransfer[thread] = crossesTheLink(step.work);
        warm[step.command.work] = true;
    });

    const auto dominate = [&](const Instances& launches) {
        return launches.seconds > facts.activeSeconds / 4 && facts.matters(launches.seconds);
    };
    Findings findings;
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        const auto& name = trace.kernelNames[i / devices];
        if (const auto finding = tooShort(facts, name, kernels[i]))
            findings.push_back(*finding);
        else if (dominate(kernels[i].narrow))
            findings.push_back(tooNarrow(facts, name, kernels[i].narrow));
        else if (dominate(kernels[i].scattered))
            findings.push_back(tooScattered(facts, name, kernels[i].scattered));
    }
    return findings;
}

} // namespace clscope::trace
