// Transfers and kernels that take turns, on a device that can do both at once.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

struct Turns {
    Instances uploads, downloads, kernels; ///< their seconds are what the program waited for
    std::uint64_t changes = 0;             ///< from a transfer to a kernel
    bool lastMovedData = false;
    double overlapped = 0;
    Time busyUntil = 0;
};

/// Afterwards the slower of the kernels and the link sets the pace, once the pipeline has filled.
Amount savingByOverlap(Prices& prices, const Turns& turns, Bytes size)
{
    const double up = turns.uploads.seconds;
    const double down = turns.downloads.seconds;
    const double kernels = turns.kernels.seconds;
    const auto upAlone = prices.of(Price::PinnedUpload, size);
    const auto duplex = up > 0 && down > 0 ? prices.of(Price::Duplex, size) : std::nullopt;
    const double shared = duplex && upAlone ? std::clamp(duplex->seconds / upAlone->seconds - 1, 0.0, 1.0) : 1;
    const double link = std::max(up, down) + shared * std::min(up, down);
    const double filled = 1 - 1 / static_cast<double>(turns.changes);
    return (Amount{up + down + kernels} -
            Amount{std::max(kernels, link), std::max({kernels, up, down}), std::max(kernels, up + down)}) *
           filled;
}

} // namespace

Findings noOverlap(Facts& facts)
{
    std::map<const TracedDevice*, Turns> devices;
    forEachStep(facts.trace, facts.summary.span, [&](const Step& step) {
        const auto& device = facts.trace.deviceOf(step.command);
        const bool movesData = crossesTheLink(step.work) && step.work.bytes > 64 * KiB;
        // Where memory is shared there is no link, and a transfer competes with the kernels.
        if (device.sharesHostMemory || step.command.timed == Timed::No ||
            (!movesData && step.work.kind != WorkKind::Kernel))
            return;
        auto& turns = devices[&device];
        auto& kind = !movesData                                 ? turns.kernels
                     : step.work.direction == Direction::Upload ? turns.uploads
                                                                : turns.downloads;
        const double length = inSeconds(step.command.span().length());
        kind.add(facts.indexOf(step.call), movesData ? facts.costOf(step) : std::min(length, facts.costOf(step)),
                 step.work.bytes);
        turns.changes += std::exchange(turns.lastMovedData, movesData) && !movesData;
        turns.overlapped += std::clamp(inSeconds(turns.busyUntil - step.command.start), 0.0, length);
        turns.busyUntil = std::max<Time>(turns.busyUntil, step.command.end);
    });

    Findings findings;
    for (const auto& [device, turns] : devices) {
        const auto& main = turns.uploads.seconds >= turns.downloads.seconds ? turns.uploads : turns.downloads;
        const double moving = turns.uploads.seconds + turns.downloads.seconds;
        const double stake = std::min(moving, turns.kernels.seconds);
        if (turns.changes < 8 || main.count == 0 || turns.overlapped > stake / 4 || stake < facts.activeSeconds / 8 ||
            !facts.matters(stake))
            continue;
        auto& prices = facts.pricesAt(main.call);
        const Bytes size = main.bytes / main.count;
        // Whether it can at all is asked at one size, which every preset measures.
        const auto serial = prices.of(Price::SerialFrame, MiB);
        const auto together = prices.of(Price::OverlappedFrame, MiB);
        const auto saving = savingByOverlap(prices, turns, size);
        if (serial && together && together->seconds > 0.9 * serial->seconds) // measured not to overlap them
            continue;
        findings.push_back(main.finding(
            formatted("Transfers, as at {}, take {} and kernels {}, in {} that never overlap.", facts.where(main.call),
                      formatSeconds(moving), formatSeconds(turns.kernels.seconds), many(turns.changes, "turn")),
            serial && together ? std::optional(saving) : std::nullopt,
            "If frames are independent, let them take turns on three queues, each with its own buffers and pinned "
            "memory.",
            "int lane = frame % 3;\n"
            "clFinish(queue[lane]); /* its last frame is done, and its memory is free */\n"
            "clEnqueueWriteBuffer(queue[lane], in[lane], CL_FALSE, 0, size, pinned[lane], 0, NULL, NULL);\n"
            "clEnqueueNDRangeKernel(queue[lane], kernel[lane], 1, NULL, &global, NULL, 0, NULL, NULL);\n"
            "clFlush(queue[lane]);"));
        findings.back().stake = stake;
    }
    return findings;
}

} // namespace clscope::trace
