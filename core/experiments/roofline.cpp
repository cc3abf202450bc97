// The measured roofline: arithmetic rate against operations per byte of memory traffic.
#include "experiments/support.h"

#include "model/formatted.h"

#include <span>

namespace clscope {
namespace {

constexpr std::array<std::uint64_t, 2> vectorWidths{4, 16};
constexpr std::uint64_t vectorsPerItem = 6;
constexpr std::uint64_t largestLocal = 64;
/// Every shape's tile divides this.
constexpr Bytes rooflineTile = 4 * 16 * vectorsPerItem * largestLocal;

using Operands = std::array<DeviceBuffer*, 3>;

Trial sumWithWork(DeviceBench& bench, const Operands& whole, std::uint64_t width, std::uint64_t intensity,
                  std::uint64_t tiles)
{
    const Bytes size = tiles * rooflineTile;
    const auto part = mapped(whole, [&](const DeviceBuffer* buffer) {
        return bench.keep<DeviceBuffer>(bench, size, buffer->mem)->checkedOnDevice();
    });
    const auto* kernel = bench.kernel("roofline", "roofline.cl", formatted("-DVector=float{}", width));
    kernel->with(*part[0], *part[1], *part[2], static_cast<cl_uint>(intensity), 1.0F, 0.0F);
    return {.work = 3.0 * static_cast<double>(size * intensity),
            .checks = {flows({part[0], part[1]}, part[2], {.scale = 1})},
            .timed = launchOf(bench, kernel,
                              cl::line(size / 4 / width / vectorsPerItem, bench.groupSize(*kernel, largestLocal))),
            .metrics = {{"working_set_bytes", 3 * size}}};
}

Trial roofline(DeviceBench& bench, const Case& point)
{
    const auto mostTiles = std::max<Bytes>(1, std::min(uncachedSize(bench, point.job), 2 * GiB) / 3 / rooflineTile);
    const Operands operands{bench.buffer(mostTiles * rooflineTile), bench.buffer(mostTiles * rooflineTile),
                            bench.buffer(mostTiles * rooflineTile)};
    const auto tiles = bench.remember(formatted("roofline tiles {}", point.x), [&] {
        // Timing must not meet untouched pages, or floats that are slow to multiply.
        for (auto* operand : operands)
            operand->checkedOnDevice()->write({{0, operand->size(), {freshSeed(), true}}});
        return calibrate(
            bench, formatted("roofline {}", point.x), std::min<Bytes>(mostTiles, bench.computeUnits()), mostTiles, 0.04,
            [&](std::uint64_t tried) { return sumWithWork(bench, operands, vectorWidths[0], point.x, tried).timed; });
    });
    const auto widths = std::span(vectorWidths).first(isBrief(point.job) && !hasWideVectors(bench) ? 1 : 2);
    return fastestOf(bench, point, mapped(widths, [](auto width) { return formatted("six chains of float{}", width); }),
                     [=, &bench, intensity = point.x](std::size_t shape) {
                         return sumWithWork(bench, operands, vectorWidths[shape], intensity, tiles);
                     });
}

/// The multiply-adds leave the data as it is, so only their time can show that they ran.
Notes probeGrowth(DeviceBench& bench)
{
    const std::uint64_t tiles = crawls(bench) ? 1 : 4 * bench.computeUnits();
    const Operands operands{bench.buffer(tiles * rooflineTile), bench.buffer(tiles * rooflineTile),
                            bench.buffer(tiles * rooflineTile)};
    operands[0]->write({{0, operands[0]->size(), {freshSeed(), true}}});
    calibrate(bench, "roofline growth", 1, 32768, 2e-3, [&](std::uint64_t intensity) {
        return sumWithWork(bench, operands, vectorWidths[0], intensity, tiles).timed;
    });
    return {};
}

} // namespace

Experiments rooflineExperiments()
{
    return {
        {.info =
             {.id = "compute.roofline",
              .title = "Roofline",
              .measures =
                  "The single-precision rate of a streaming kernel that does x operations for each byte that it moves.",
              .reading = "Left of the bend a kernel is bound by memory, and right of it by arithmetic.",
              .counting = "A multiply-add counts as two operations; bytes are those read plus those written.",
              .unit = "GFLOP/s",
              .axis = Axis::Count,
              .axisLabel = "Operations per byte",
              .role = role::roofline,
              .parameters = {tuneParameter()}},
         .points = [](DeviceBench& bench, const Job& job) { return doubling(job, 1, crawls(bench) ? 4 : 256); },
         .grows = false,
         .variants = {{.info = {"fp32", "fp32", "c[i] = f(a[i]) + b[i]"}, .prepare = roofline, .probe = probeGrowth}}}};
}

} // namespace clscope
