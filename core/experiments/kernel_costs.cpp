// What running any kernel costs: building it, and launching it.
#include "experiments/support.h"

#include "model/formatted.h"

#include <CL/cl_ext.h>

namespace clscope {
namespace {

/// A word on the device that kernels add to, and what it should hold.
struct Counter {
    explicit Counter(DeviceBench& bench) : buffer(bench.buffer(4)), expected(bench.keep<cl_uint>(freshSeed())) {}

    Check check(DeviceBench& bench) const
    {
        const auto bytes = std::as_bytes(std::span(expected, 1));
        return {.begin = [=, *this, &bench] { store(bench, buffer, bytes); },
                .verify = [=, *this, &bench](bool) { expectBytes(bench, buffer, bytes); }};
    }

    const DeviceBuffer* buffer;
    cl_uint* expected;
};

enum class Origin { NewSource, SameSource, Binary };

/// A different constant makes a different program, which no cache can have seen.
std::string sourceAdding(cl_uint step)
{
    return formatted("kernel void add(global uint* counter) {{ *counter += {}u; }}\n", step);
}

Prepare build(Origin origin)
{
    return [=](DeviceBench& bench, const Case&) {
        constexpr cl_uint usualStep = 12345;
        const Counter counter(bench);
        // This also loads the compiler, which is a cost of the process and not of a build.
        auto* known = bench.program(sourceAdding(usualStep));
        const auto binaries = origin == Origin::Binary ? cl::binariesOf(known) : Strings();
        if (contains(binaries, ""))
            throw Unsupported("the driver gives no program binaries");
        return Trial{.checks = {counter.check(bench)},
                     .timed =
                         [=, &bench](Stopwatch& watch) {
                             const cl_uint step = origin == Origin::NewSource ? freshSeed() | 1U : usualStep;
                             const auto program = origin == Origin::Binary
                                                      ? cl::buildBinary(bench.context(), binaries, "")
                                                      : cl::buildSource(bench.context(), sourceAdding(step), "");
                             const cl::Kernel kernel(program.get(), "add");
                             bench.queue().launch(kernel.with(*counter.buffer), cl::line(1, 1));
                             bench.queue().finish();
                             watch.stop();
                             *counter.expected += step;
                         },
                     .alwaysCold = origin == Origin::NewSource};
    };
}

Prepare launches(cl_uint count)
{
    return [=](DeviceBench& bench, const Case&) {
        const Counter counter(bench);
        const auto* kernel = &bench.kernel("count_up")->with(*counter.buffer, cl_uint{1});
        return Trial{.work = static_cast<double>(count),
                     .checks = {counter.check(bench)},
                     .before = [=] { *counter.expected += count; },
                     .timed =
                         [=, &queue = bench.queue()](Stopwatch&) {
                             for (cl_uint i = 0; i < count; ++i)
                                 queue.launch(*kernel, cl::line(1, 1));
                             queue.finish();
                         }};
    };
}

constexpr cl_uint batch = 100;

void needsCommandBuffers(DeviceBench& bench)
{
    needsExtension(bench, "cl_khr_command_buffer");
}

Trial replayed(DeviceBench& bench, const Case&)
{
    const Counter counter(bench);
    const auto* kernel = &bench.kernel("count_up")->with(*counter.buffer, cl_uint{1});
    const bool mustProfile =
        bench.properties().lists("CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR", "CL_QUEUE_PROFILING_ENABLE");
    const auto& queue = mustProfile ? bench.profilingQueue() : bench.queue();
    // Early versions may count a buffer as in use for a moment after clFinish, unless it allows simultaneous use.
    const bool mayShare = bench.properties().lists("CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR",
                                                   "CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR");
    const cl_command_buffer_properties_khr shared[]{CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR,
                                                    0};
    auto* handle = queue.get();
    auto* commands = cl::make(
        [&](cl_int* status) {
            return CL_EXTENSION(bench, clCreateCommandBufferKHR)(1, &handle, mayShare ? shared : nullptr, status);
        },
        "clCreateCommandBufferKHR");
    bench.keep<std::shared_ptr<_cl_command_buffer_khr>>(commands, CL_EXTENSION(bench, clReleaseCommandBufferKHR));

    const std::size_t one = 1;
    cl_sync_point_khr last = 0;
    for (cl_uint i = 0; i < batch; ++i) {
        const auto before = last;
        cl::check(CL_EXTENSION(bench, clCommandNDRangeKernelKHR)(commands, nullptr, nullptr, kernel->get(), 1, nullptr,
                                                                 &one, &one, i > 0, i > 0 ? &before : nullptr, &last,
                                                                 nullptr),
                  "clCommandNDRangeKernelKHR");
    }
    cl::check(CL_EXTENSION(bench, clFinalizeCommandBufferKHR)(commands), "clFinalizeCommandBufferKHR");
    return {.work = batch,
            .checks = {counter.check(bench)},
            .before = [=] { *counter.expected += batch; },
            .timed =
                [commands, &queue, enqueue = CL_EXTENSION(bench, clEnqueueCommandBufferKHR)](Stopwatch&) {
                    cl::check(enqueue(0, nullptr, commands, 0, nullptr, nullptr), "clEnqueueCommandBufferKHR");
                    queue.finish();
                }};
}

/// The first kernel keeps the device busy until the others are queued: two with events, some without, and one with;
/// then some that do nothing, and a last with an event.
Numbers backedUpQueue(DeviceBench& bench, const cl::Kernel& spin, const cl::Kernel& empty)
{
    constexpr std::size_t untimed = 4;
    std::array<cl::Event, 4> events;
    std::vector orders{cl::Order{}, cl::Order{.done = &events[0]}, cl::Order{.done = &events[1]}};
    orders.resize(orders.size() + untimed);
    orders.push_back({.done = &events[2]});
    for (const auto& order : orders)
        bench.profilingQueue().launch(spin, cl::line(1, 1), order);
    for (std::size_t i = 0; i < untimed; ++i)
        bench.profilingQueue().launch(empty, cl::line(1, 1));
    bench.profilingQueue().launch(spin, cl::line(1, 1), {.done = &events[3]});
    bench.profilingQueue().finish();
    const auto times = mapped(events, [](const cl::Event& event) { return cl::timesOf(event.get()); });
    const auto between = [&](std::size_t i) {
        return std::max(0.0, 1e-9 * static_cast<double>(static_cast<cl_long>(times[i + 1].started - times[i].ended)));
    };
    return {{kernelGapMetric, between(0)},
            {cadenceMetric, std::max(0.0, between(2) - between(0)) / untimed},
            {eventCostMetric, std::max(0.0, times[1].seconds() + between(0) - (between(1) - between(0)) / untimed)}};
}

/// Noise only adds time, so the quickest batch on each queue stands for it.
double profilingCostOf(DeviceBench& bench, const cl::Kernel& kernel)
{
    constexpr int launched = 20;
    const auto secondsOn = [&](const cl::Queue& queue) {
        const auto start = Clock::now();
        for (int i = 0; i < launched; ++i)
            queue.launch(kernel, cl::line(1, 1));
        queue.finish();
        return secondsSince(start) / launched;
    };
    Samples plain;
    Samples profiled;
    for (int round = 0; round < 7; ++round) {
        plain.push_back(secondsOn(bench.queue()));
        profiled.push_back(secondsOn(bench.profilingQueue()));
    }
    return std::max(0.0, std::ranges::min(profiled) - std::ranges::min(plain));
}

double transferCallShareOf(DeviceBench& bench, const cl::Kernel& kernel)
{
    const auto& queue = bench.queue();
    const auto* device = bench.buffer(4);
    auto* host = bench.pinned(4)->data;
    Samples launches;
    Samples transfers;
    for (int i = 0; i < 30; ++i)
        launches.push_back(secondsFor([&](Stopwatch&) { queue.launch(kernel, cl::line(1, 1)); }));
    for (int i = 0; i < 30; ++i)
        transfers.push_back(secondsFor([&](Stopwatch&) { queue.read(device->mem, 0, 4, host); }));
    queue.finish();
    return median(transfers) / median(launches);
}

Trial queuedToStart(DeviceBench& bench, const Case&)
{
    if (!trustsDeviceClock(bench))
        throw Unsupported("needs event times, but " + *bench.clockProblem);
    const Counter counter(bench);
    const auto* kernel = &bench.kernel("count_up")->with(*counter.buffer, cl_uint{1});
    const auto* empty = &bench.kernel("count_up")->with(*bench.buffer(4), cl_uint{0});
    const auto* spin = &bench.kernel("spin")->with(*bench.buffer(4), cl_uint{8000}, cl_uint{1});
    auto backedUp = medians(mapped(Samples(5), [&](double) { return backedUpQueue(bench, *spin, *empty); }));
    backedUp[profilingCostMetric] = profilingCostOf(bench, *empty);
    backedUp[transferCallMetric] = transferCallShareOf(bench, *empty);
    return {.checks = {counter.check(bench)},
            .before = [=] { ++*counter.expected; },
            .timed =
                [=, &bench](Stopwatch& watch) {
                    const auto times = profile(bench, watch, *kernel, cl::line(1, 1));
                    const double wait = static_cast<double>(times.started - times.queued) * 1e-9;
                    if (wait <= 0 || wait > 2 * watch.metrics.at("host_seconds"))
                        throw Unsupported("the driver does not record when a command was queued");
                    watch.reported = {wait};
                    watch.doubtful = false; // this time is no event's length
                    watch.metrics[emptyEventMetric] = times.seconds();
                    watch.metrics.insert(backedUp.begin(), backedUp.end());
                }};
}

} // namespace

Experiments kernelCostsExperiments()
{
    return {
        {.info = {.id = "kernel.build",
                  .title = "Building a program",
                  .measures = "The time from a one-line program's source or binary until its first result.",
                  .reading = "Cold is what a user's first start pays for each program; the others show what the "
                             "driver's cache, or your own, saves.",
                  .counting = "One build and one launch.",
                  .unit = "ms",
                  .axis = Axis::None,
                  .picture = Picture::Bars,
                  .role = role::build,
                  .listsVariants = true,
                  .jobs = {"Driver health"}},
         .variants = {{{"source-cold",
                        "source, cold",
                        "clCreateProgramWithSource and clBuildProgram on a source never seen before",
                        "",
                        {trait::baseline}},
                       build(Origin::NewSource)},
                      {{"source-cached", "source, cached", "the same on a source built before"},
                       build(Origin::SameSource)},
                      {{"binary", "binary", "clCreateProgramWithBinary and clBuildProgram"}, build(Origin::Binary)}}},
        {.info = {.id = "kernel.launch",
                  .title = "Launching a kernel",
                  .measures = "The cost of launching a kernel that does next to nothing.",
                  .reading = "Work shorter than the round trip is not worth waiting for alone; back to back is the "
                             "cost when launches are batched.",
                  .counting = "One launch.",
                  .unit = "µs",
                  .axis = Axis::None,
                  .picture = Picture::Bars,
                  .role = role::launch,
                  .listsVariants = true,
                  .jobs = {"Driver health"}},
         .variants =
             {{{"round-trip", "round trip", "clEnqueueNDRangeKernel, clFinish"}, launches(1)},
              {{"queued-to-start", "queued to start", "CL_PROFILING_COMMAND_START less CL_PROFILING_COMMAND_QUEUED"},
               queuedToStart},
              {{"back-to-back", "back to back", "100 clEnqueueNDRangeKernel, then one clFinish"}, launches(batch)}}},
        {.info =
             {.id = "kernel.command-buffer",
              .title = "Command buffers",
              .measures =
                  "A hundred launches that do next to nothing, enqueued one by one or replayed from a command buffer.",
              .reading = "The difference is what recording a loop's launches once would save on each. It has been run "
                         "on CPUs only.",
              .counting = "One launch.",
              .unit = "µs",
              .axis = Axis::None,
              .picture = Picture::Bars,
              .role = role::replay,
              .listsVariants = true},
         .variants = {
             {{"separate", "separate launches", "100 clEnqueueNDRangeKernel, then clFinish", "", {trait::baseline}},
              launches(batch),
              needsCommandBuffers},
             {{"replay", "replay",
               "clCommandNDRangeKernelKHR 100 times, once; then clEnqueueCommandBufferKHR and clFinish"},
              replayed,
              needsCommandBuffers}}}};
}

} // namespace clscope
