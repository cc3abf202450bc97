// Tiles through local memory: by asynchronous copy, from source and from a binary, and by plain loads.
#include "experiments/async_copy.h"

#include "model/formatted.h"

namespace clscope {
namespace {

constexpr Bytes tileWords = 1024;
constexpr cl_uint increments = 3;
const auto tileOptions = formatted("-DTILE={}", tileWords);

void needsTile(DeviceBench& bench)
{
    if (const auto local = bench.properties().number("CL_DEVICE_LOCAL_MEM_SIZE"); local > 0 && local < 4 * tileWords)
        throw Unsupported("needs 4 KiB of local memory");
}

const cl::Kernel* asyncFromSource(DeviceBench& bench)
{
    needsTile(bench);
    return bench.kernel("async_tiles", "async_copy.cl", tileOptions);
}

const cl::Kernel* plainLoads(DeviceBench& bench)
{
    needsTile(bench);
    return bench.kernel("plain_tiles", "async_copy.cl", tileOptions);
}

Prepare tilesBy(const cl::Kernel* (*kernelOf)(DeviceBench&))
{
    return [=](DeviceBench& bench, const Case& point) {
        return tileTrial(bench, kernelOf(bench),
                         workingSet(bench, point.job, bench.sharesHostMemory() ? 2 * MiB : 32 * MiB), point.x);
    };
}

} // namespace

const cl::Kernel* asyncFromBinary(DeviceBench& bench)
{
    needsTile(bench);
    const auto& reloaded = bench.remember("reloaded tiles", [&] {
        const auto binaries = cl::binariesOf(bench.program(programSource("async_copy.cl"), tileOptions));
        if (contains(binaries, ""))
            throw Unsupported("the driver gives no program binaries");
        return std::shared_ptr(cl::buildBinary(bench.context(), binaries, tileOptions));
    });
    return bench.keep<cl::Kernel>(reloaded.get(), "async_tiles");
}

Trial tileTrial(DeviceBench& bench, const cl::Kernel* kernel, Bytes size, std::size_t local)
{
    if (local > kernel->largestGroup(bench.device()))
        throw Skipped("the work-group is larger than this kernel allows");
    const Bytes tiles = size / (4 * tileWords);
    auto* in = bench.buffer(tiles * 4 * tileWords)->checkedOnDevice();
    auto* out = bench.buffer(in->size())->checkedOnDevice();
    kernel->with(*in, *out, increments);
    return {.work = 2.0 * static_cast<double>(in->size()),
            .checks = {flows({in}, out, {.add = increments})},
            .timed = launchOf(bench, kernel, cl::line(tiles * local, local))};
}

Experiments asyncCopyExperiments()
{
    return {
        {.info =
             {.id = "kernel.async-copy",
              .title = "Asynchronous local copy",
              .measures =
                  "Each work-group brings a 4 KiB tile into local memory, increments it in a loop and copies it back.",
              .reading =
                  "Source and binary should agree, and plain loads show whether async_work_group_copy gains anything.",
              .counting = bytesBothWays,
              .axis = Axis::Count,
              .axisLabel = "Work-group size",
              .parameters = {sizeParameter("The size of the input.")}},
         .points =
             [](DeviceBench& bench, const Job& job) {
                 return doubling(
                     job, 1, std::min<std::size_t>(tileWords, asyncFromSource(bench)->largestGroup(bench.device())));
             },
         .grows = false,
         .variants = {{{"from-source", "async, from source", "async_work_group_copy"}, tilesBy(asyncFromSource)},
                      {{"from-binary", "async, from binary", "the same program, through clCreateProgramWithBinary"},
                       tilesBy(asyncFromBinary)},
                      {{"plain-loads", "plain loads", "each work-item copies its own words", "", {trait::baseline}},
                       tilesBy(plainLoads)}}}};
}

} // namespace clscope
