// Atomic additions in global and local memory, by how many work-items contend for each counter.
#include "experiments/support.h"

#include "measure/device_clock.h"
#include "measure/tuning.h"
#include "model/formatted.h"

#include <bit>

namespace clscope {
namespace {

std::uint64_t atomicsGroup(DeviceBench& bench)
{
    return std::min(bench.groupSize(*bench.kernel("add_local", "access.cl"), crawls(bench) ? 16 : 256),
                    bench.groupSize(*bench.kernel("add_global", "access.cl")));
}

Prepare atomicAdds(const char* name)
{
    return [=](DeviceBench& bench, const Case& point) {
        const auto* kernel = bench.kernel(name, "access.cl");
        const std::uint64_t local = atomicsGroup(bench);
        const std::uint64_t items = local * (crawls(bench) ? 1 : 8) * bench.computeUnits();
        auto* counters = bench.buffer(4 * items / point.x);
        auto* step = bench.keep<cl_uint>(1);
        const auto launch = [=, &bench, shift = std::countr_zero(point.x)](std::uint64_t loops) {
            return launchOf(bench, kernel, cl::line(items, local),
                            [=] { kernel->with(*counters, shift, static_cast<cl_uint>(loops), *step); });
        };
        const auto loops = calibrate(bench, formatted("{} {}", name, point.x), 1, 32768,
                                     point.job.preset == Preset::Quick ? 1e-3 : 5e-3, launch);
        const auto every = [=](cl_uint word) {
            return Stretch{0, counters->size(), {.formula = {.multiply = 0, .add = word}}};
        };
        return Trial{.work = static_cast<double>(items * loops),
                     .checks = {{.stamp =
                                     [=, &bench] {
                                         *step = freshSeed() | 1U;
                                         counters->generate(every(0));
                                         bench.queue().finish();
                                     },
                                 .verify = [=, adds = static_cast<cl_uint>(point.x * loops)](
                                               bool) { counters->verify({every(adds * *step)}); }}},
                     .timed = launch(loops)};
    };
}

} // namespace

Experiments memoryAtomicsExperiments()
{
    return {
        {.info = {.id = "memory.atomics",
                  .title = "Atomics",
                  .measures = "The rate of 32-bit atomic additions when x neighbouring work-items share each counter.",
                  .reading = "Where local memory stays high as global falls, add up in local memory first. A compiler "
                             "may merge the additions of a warp.",
                  .counting = "One addition.",
                  .unit = "GOP/s",
                  .axis = Axis::Count,
                  .axisLabel = "Work-items a counter",
                  .role = role::atomics,
                  .listsVariants = true},
         .points = [](DeviceBench& bench,
                      const Job& job) { return geometric(1, atomicsGroup(bench), isBrief(job) ? 16 : 2); },
         .grows = false,
         .variants = {
             {{"global", "global", "atomic_add on global memory", "", {trait::baseline}}, atomicAdds("add_global")},
             {{"local", "local", "atomic_add on local memory"}, atomicAdds("add_local")}}}};
}

} // namespace clscope
