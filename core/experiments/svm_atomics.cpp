// The round trip between the host and a running kernel, through atomics in fine-grain SVM.
#include "experiments/support.h"

#include "model/formatted.h"

#include <atomic>
#include <thread>

namespace clscope {
namespace {

constexpr cl_uint stopWord = ~cl_uint{0};
/// The answer lies in a cache line of its own.
constexpr cl_uint pongAt = 64;
constexpr cl_uint mostRounds = 200;
constexpr double longestSample = 0.02;

void needsSvmAtomics(DeviceBench& bench)
{
    needsFineSvm(bench);
    if (!bench.properties().lists("CL_DEVICE_SVM_CAPABILITIES", "CL_DEVICE_SVM_ATOMICS"))
        throw Unsupported("the device has no SVM atomics");
}

const cl::Kernel* pingPongKernel(DeviceBench& bench)
try {
    const bool isThree = bench.properties().text("CL_DEVICE_VERSION").starts_with("OpenCL 3");
    // PoCL's compiler hides the widest scope. On a CPU the device's own reaches the host too.
    const bool isCpu = bench.properties().isCpu();
    return bench.keep<cl::Kernel>(
        bench.program(kernelSource("ping_pong.cl"),
                      formatted("-cl-std=CL{}.0{}", isThree ? 3 : 2,
                                isCpu ? " -Dmemory_scope_all_svm_devices=memory_scope_device" : "")),
        "ping_pong");
} catch (const cl::BuildError&) {
    throw Unsupported("the compiler has no atomics that reach the host");
}

/// False if the answer does not come in time.
bool awaitAnswer(cl_uint& word, cl_uint answer, double seconds)
{
    const auto start = Clock::now();
    for (unsigned polls = 1; std::atomic_ref(word).load(std::memory_order_acquire) != answer; ++polls)
        if (polls % 4096 == 0) {
            std::this_thread::yield(); // on a CPU the kernel may need this core
            if (secondsSince(start) > seconds)
                return false;
        }
    return true;
}

Trial pingPong(DeviceBench& bench, const Case&)
{
    const auto* kernel = pingPongKernel(bench);
    auto* words = static_cast<cl_uint*>(
        clSVMAlloc(bench.context(), CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 4 * KiB, 0));
    if (!words)
        throw cl::ClError(CL_MEM_OBJECT_ALLOCATION_FAILURE, "clSVMAlloc");
    bench.keep<std::shared_ptr<void>>(words, [context = bench.context()](void* at) { clSVMFree(context, at); });
    // A poll takes a nanosecond on a CPU, and across a link up to two microseconds, which a watchdog counts.
    const cl_uint patience = bench.properties().isCpu() ? stopWord : 200'000;

    bench.pinWorkers(Pinning::AwayFromCaller); // on one core, each answer would wait for the scheduler

    // The answers are the check: each is a number that only this sample's kernel can have stored.
    return {.timed = [=, &queue = bench.queue()](Stopwatch& watch) {
        const cl_uint first = freshSeed() / 4 * 2 + 2;
        words[0] = words[pongAt] = 0;
        queue.launch(kernel->with(cl::SvmPointer{words}, pongAt, patience, first), cl::line(1, 1));
        queue.flush();
        bool answers = awaitAnswer(words[pongAt], first, 5);
        cl_uint rounds = 0;
        const auto start = Clock::now();
        for (; answers && rounds < mostRounds && (rounds % 8 != 1 || secondsSince(start) < longestSample); ++rounds) {
            std::atomic_ref(words[0]).store(first + 2 * rounds + 1, std::memory_order_release);
            answers = awaitAnswer(words[pongAt], first + 2 * rounds + 2, 1);
        }
        watch.reported = {secondsSince(start) / std::max(1U, rounds)};
        std::atomic_ref(words[0]).store(stopWord, std::memory_order_release);
        queue.finish();
        if (!answers)
            throw Mismatch("the host and the running kernel do not see each other's atomics");
    }};
}

} // namespace

Experiments svmAtomicsExperiments()
{
    return {
        {.info =
             {.id = "svm.atomics",
              .title = "SVM atomics",
              .measures =
                  "The time from the host's atomic store in fine-grain SVM until it sees a running kernel's answer.",
              .reading = "Far below a launch's round trip, a kernel that stays running and polls can answer sooner "
                         "than a new one. It has been run on CPUs only.",
              .counting = "One store and its answer.",
              .unit = "µs",
              .axis = Axis::None,
              .picture = Picture::Bars,
              .role = role::hostAtomics},
         .variants = {
             {{"round-trip", "round trip", "atomic_store and atomic_load on both sides, in CL_MEM_SVM_ATOMICS memory"},
              pingPong,
              needsSvmAtomics}}}};
}

} // namespace clscope
