// Runs of small transfers that could be one, and a value that is read back again and again.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

constexpr Bytes smallTransfer = 64 * KiB;
constexpr Bytes scalarTransfer = 64;
constexpr std::uint64_t shortestRun = 4;

struct SmallPlace {
    Instances all;
    std::uint64_t runs = 0;
};

Finding mergeFinding(Facts& facts, Direction direction, const SmallPlace& place)
{
    const auto& all = place.all;
    const auto now = facts.untracedCostOf(all);
    const auto merged = facts.pricesAt(all.call).of(transferPrice(direction, false), all.bytes / place.runs);
    return all.finding(
        formatted("{} at {} come {} in a row, with no kernel between them, and take {} each.",
                  all.described(nameOf(direction)), facts.where(all.call), countText(all.count / place.runs),
                  all.each()),
        merged ? std::optional(now - *merged * static_cast<double>(place.runs)) : std::nullopt,
        "Gather the pieces in one block, and move that with one command.",
        "for (int i = 0; i < pieces; ++i)\n"
        "    memcpy(block + i * size, piece[i], size);\n"
        "clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, pieces * size, block, 0, NULL, NULL); /* or Read */");
}

/// It may steer the program's loop, and then only some of the reads can go.
Finding scalarFinding(Facts& facts, const Instances& reads)
{
    const auto now = facts.untracedCostOf(reads);
    return reads.finding(
        formatted("{} at {} each stop the queue for {}, to bring one value back.", reads.described("blocking read"),
                  facts.where(reads.call), reads.each()),
        Amount{0.9 * now.seconds, 0, now.high},
        "Leave the value in its buffer for the next kernel. If the host must test it, test every tenth, as the saving "
        "assumes.",
        "clSetKernelArg(next, 0, sizeof(cl_mem), &value_buffer); /* in place of the value */\n"
        "if (step % 10 == 0)\n"
        "    clEnqueueReadBuffer(queue, value_buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);");
}

} // namespace

Findings smallTransfers(Facts& facts)
{
    struct Underway {
        Instances all;
        Direction direction{};
        bool runsKernels = false;
        std::uint64_t kernelsBefore = 0; ///< on the device
    };
    std::vector<Underway> runs(facts.trace.queues.size());
    std::map<std::pair<SiteOnDevice, Direction>, SmallPlace> places;
    std::map<Index, Instances> scalars;
    std::vector<std::uint64_t> kernels(facts.trace.devices.size());
    const auto end = [&](Underway& run) {
        const auto ended = std::exchange(run.all, {});
        if (ended.count == 0)
            return;
        const auto& call = facts.trace.calls[ended.call];
        if (ended.count >= shortestRun) {
            auto& [all, count] = places[{facts.placeOf(call), run.direction}];
            all = {count++ < 2 ? ended.call : all.call, all.count + ended.count, all.seconds + ended.seconds,
                   all.bytes + ended.bytes};
        } else if (ended.count == 1 && run.direction == Direction::Download && ended.bytes <= scalarTransfer &&
                   isWait(facts.trace, call)) {
            scalars[call.site].add(ended.call, ended.seconds, ended.bytes);
        }
    };
    forEachStep(facts.trace, facts.summary.span, [&](const Step& step) {
        const auto queue = static_cast<std::size_t>(step.command.queue);
        auto& run = runs[queue];
        auto& kernelsSoFar = kernels[facts.trace.queues[queue].device];
        const bool launches = step.call.info().action <= Action::Replay;
        kernelsSoFar += launches;
        run.runsKernels |= launches;
        // A queue that only moves data does so for the kernels of the others.
        const bool afterKernels = std::exchange(run.kernelsBefore, kernelsSoFar) != kernelsSoFar && !run.runsKernels;
        const bool small = crossesTheLink(step.work) && step.work.bytes <= smallTransfer;
        if (afterKernels || (step.work.kind != WorkKind::Other && (!small || step.work.direction != run.direction)))
            end(run);
        // Of a map and its unmap only one moves the data, but both would go.
        const auto action = step.call.info().action;
        if (step.work.kind == WorkKind::Other && (action == Action::Map || action == Action::Unmap) &&
            step.work.bytes <= smallTransfer && run.all.count > 0)
            run.all.seconds += facts.costOf(step);
        if (small) {
            run.direction = step.work.direction;
            run.all.add(facts.indexOf(step.call), facts.costOf(step), step.work.bytes);
        }
    });
    std::ranges::for_each(runs, end);

    Findings findings;
    for (const auto& [key, place] : places)
        if (place.all.count >= 32 && facts.matters(place.all.seconds))
            findings.push_back(mergeFinding(facts, key.second, place));
    for (const auto& [site, reads] : scalars)
        if (reads.count >= 100)
            findings.push_back(scalarFinding(facts, reads));
    return findings;
}

} // namespace clscope::trace
