// Pass/fail checks of behaviour that programs rely on.
#include "experiments/async_copy.h"

#include "measure/sampler.h"
#include "model/formatted.h"

#include <atomic>

namespace clscope {
namespace {

std::string destructor(DeviceBench& bench)
{
    // The callback may come after we have given up, so it owns a share of the count.
    using Count = std::shared_ptr<std::atomic<int>>;
    const auto calls = std::make_shared<std::atomic<int>>(0);
    cl::Mem buffer(CL_MAKE(clCreateBuffer, bench.context(), CL_MEM_READ_WRITE, 4 * KiB, nullptr));
    CL_CALL(
        clSetMemObjectDestructorCallback, buffer.get(),
        [](cl_mem, void* share) { ++**std::unique_ptr<Count>(static_cast<Count*>(share)); }, new Count(calls));
    DeviceBuffer(bench, 4 * KiB, buffer.get()).write({{0, 4 * KiB, {freshSeed()}}});
    CL_CALL(clRetainMemObject, buffer.get());
    CL_CALL(clReleaseMemObject, buffer.get());
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    if (*calls != 0)
        throw Mismatch("the clSetMemObjectDestructorCallback callback fired while the buffer was still held");

    buffer.reset();
    const bool atOnce = *calls != 0;
    for (const auto released = Clock::now(); *calls == 0; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
        if (secondsSince(released) > 2)
            throw Mismatch("the clSetMemObjectDestructorCallback callback had not fired 2 s after the last "
                           "clReleaseMemObject, with the queue finished");
        bench.tick();
    }
    return formatted("The callback fired {} the last release, and not before.", atOnce ? "during" : "shortly after");
}

std::string hostPointer(DeviceBench& bench)
{
    const Bytes size = 16 * KiB;
    auto* host = bench.paged(size);
    host->write({{0, size, {freshSeed()}}});
    auto* buffer =
        bench.keep<cl::Mem>(CL_MAKE(clCreateBuffer, bench.context(), CL_MEM_USE_HOST_PTR, size, host->data))->get();
    const Stretch output{0, size, {freshSeed()}};
    DeviceBuffer(bench, size, buffer).generate(output);
    auto* window = bench.queue().map(buffer, CL_MAP_READ, size);
    bench.keep<std::shared_ptr<void>>(window, [buffer, queue = bench.queue().get()](void* at) {
        clEnqueueUnmapMemObject(queue, buffer, at, 0, nullptr, nullptr);
        clFinish(queue);
    });
    if (window != host->data)
        throw Mismatch(
            formatted("clEnqueueMapBuffer on a CL_MEM_USE_HOST_PTR buffer returned {}, not the host pointer {}",
                      fmt::ptr(window), fmt::ptr(host->data)));
    try {
        host->verify({output});
    } catch (const Mismatch& error) {
        throw Mismatch(formatted("a mapped CL_MEM_USE_HOST_PTR buffer lacks the kernel's output: {}", error.what()));
    }
    return "Mapping returned the original pointer, with the kernel's output in it.";
}

std::string binary(DeviceBench& bench)
{
    try {
        sample(bench, tileTrial(bench, asyncFromBinary(bench), 8 * KiB, 1), {1, 0});
    } catch (const Mismatch& error) {
        throw Mismatch(formatted(
            "a kernel with a loop, reloaded by clCreateProgramWithBinary and run at work-group size 1, gave {}",
            error.what()));
    }
    return "The reloaded program gave the right result at work-group size 1.";
}

std::string eventClock(DeviceBench& bench)
{
    // A clock that failed once in this engine has failed, however it behaves now.
    if (!trustsDeviceClock(bench))
        throw Mismatch(*bench.clockProblem);
    return "Event times are in order, and agree with the host's clock.";
}

Experiment check(const char* id, const char* title, const char* measures, const char* reading,
                 const VariantInfo& variant, std::string (*verdict)(DeviceBench&))
{
    return {.info = {.id = id,
                     .title = title,
                     .measures = measures,
                     .reading = reading,
                     .unit = "",
                     .axis = Axis::None,
                     .picture = Picture::Checks},
            .variants = {{.info = variant, .verdict = verdict}}};
}

} // namespace

Experiments driverChecksExperiments()
{
    return {
        check("check.destructor", "Destructor callback",
              "That a buffer's destructor callback waits while the buffer is held, and fires once it is released.",
              "If it fails, programs that free host memory in the callback will crash or leak.",
              {"callback", "callback", "clSetMemObjectDestructorCallback"}, destructor),
        check("check.host-pointer", "Host pointer",
              "That mapping a CL_MEM_USE_HOST_PTR buffer returns the original pointer, with the kernel's output in it.",
              "If it fails, zero-copy code will read stale data.", {"map", "map", "clEnqueueMapBuffer"}, hostPointer),
        check("check.binary", "Program binary",
              "That a program with a loop, reloaded from its binary, gives the right result at work-group size 1.",
              "If it fails, do not cache this driver's binaries.", {"reload", "reload", "clCreateProgramWithBinary"},
              binary),
        check("check.event-clock", "Event clock", "That event times are in order, and agree with the host's clock.",
              "If it fails, profilers that trust event times are wrong on this driver, and CLScope times kernels on "
              "the host.",
              {"profiling", "profiling", "clGetEventProfilingInfo"}, eventClock)};
}

} // namespace clscope
