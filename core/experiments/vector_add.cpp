// The vector add, over sizes and over work-group sizes.
#include "experiments/support.h"

namespace clscope {
namespace {

/// Relaxed math may round differently. Sums are below 4, where this is two units in the last place.
constexpr float relaxedTolerance = 0x1p-21F;

const cl::Kernel* addKernel(DeviceBench& bench, bool relaxed = false)
{
    return bench.kernel("vector_add", "vector_add.cl", relaxed ? "-cl-fast-relaxed-math" : "");
}

/// A work-group size of 0 leaves the choice to the driver.
Trial add(DeviceBench& bench, Bytes bytes, std::size_t local, bool relaxed = false)
{
    const Bytes size = wholeWords(bytes);
    auto* a = bench.buffer(size)->checkedOnDevice();
    auto* b = bench.buffer(size)->checkedOnDevice();
    auto* c = bench.buffer(size)->checkedOnDevice();
    const auto* kernel = addKernel(bench, relaxed);
    kernel->with(*a, *b, *c, cl_ulong{size / 4});
    local = std::min(local, kernel->largestGroup(bench.device()));
    // An awkward count would leave the driver no choice but groups of one.
    const auto range = cl::line(local ? size / 4 : roundUp(size / 4, 256), local);
    return {.work = 3.0 * static_cast<double>(size),
            .checks = {flows({a, b}, c, {.scale = 1, .tolerance = relaxed ? relaxedTolerance : 0})},
            .timed = launchOf(bench, kernel, range),
            .metrics = local ? Numbers{{"work_group_size", local}} : Numbers{}};
}

} // namespace

Experiments vectorAddExperiments()
{
    return {{.info = {.id = "kernel.vector-add",
                      .title = "Vector add",
                      .measures = "The plain kernel c = a + b over floats, where x is the size of each buffer.",
                      .reading = "Small sizes show the cost of a launch, and large ones what simple code gets of the "
                                 "memory's bandwidth.",
                      .counting = bytesBothWays,
                      .parameters = {{.name = "local",
                                      .help = "The work-group size of the fixed variant; the kernel's limit caps it.",
                                      .initial = 256,
                                      .least = 1,
                                      .most = 65536}}},
             .variants =
                 {{{"auto", "driver's work-group", "clEnqueueNDRangeKernel with no local size", "", {trait::baseline}},
                   [](DeviceBench& bench, const Case& point) { return add(bench, point.x, 0); }},
                  {{"fixed", "fixed work-group", "clEnqueueNDRangeKernel with a local size"},
                   [](DeviceBench& bench, const Case& point) { return add(bench, point.x, point.count("local")); }},
                  {{"fast-math", "relaxed math", "built with -cl-fast-relaxed-math, and checked to within 2^-21"},
                   [](DeviceBench& bench, const Case& point) { return add(bench, point.x, 0, true); }}}},
            {.info = {.id = "kernel.work-group",
                      .title = "Work-group size",
                      .measures = "The vector add with each work-group size, from 1 to the kernel's limit.",
                      .reading = "Where the curve levels off is the smallest work-group that keeps the device busy.",
                      .counting = bytesBothWays,
                      .axis = Axis::Count,
                      .axisLabel = "Work-group size",
                      .parameters = {sizeParameter("The size of each buffer.")}},
             .points = [](DeviceBench& bench,
                          const Job& job) { return doubling(job, 1, addKernel(bench)->largestGroup(bench.device())); },
             .grows = false,
             .variants = {{{"vector-add", "vector add", "clEnqueueNDRangeKernel with a local size"},
                           [](DeviceBench& bench, const Case& point) {
                               return add(
                                   bench,
                                   workingSet(bench, point.job,
                                              bench.sharesHostMemory()
                                                  ? 4 * MiB
                                                  : std::min(32 * MiB, std::bit_ceil(bench.computeUnits()) * MiB / 2)),
                                   point.x);
                           }}}}};
}

} // namespace clscope
