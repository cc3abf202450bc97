#include "measure/device_clock.h"

#include "model/formatted.h"

#include <thread>

namespace clscope {
namespace {

/// How far the two clocks' rates may differ.
constexpr double rateTolerance = 0.02;

struct Observation {
    Clock::time_point before, after;
    cl::EventTimes times;

    double hostSeconds() const { return std::chrono::duration<double>(after - before).count(); }
};

Observation observe(DeviceBench& bench, const cl::Kernel& kernel, const cl::Range& range)
{
    const auto& queue = bench.profilingQueue();
    cl::Event event;
    const auto before = Clock::now();
    queue.launch(kernel, range, {.done = &event});
    queue.finish();
    return {before, Clock::now(), cl::timesOf(event.get())};
}

/// The clock's step, within reason.
double slack(const DeviceBench& bench)
{
    return 2e-6 +
           std::min(2e-9 * static_cast<double>(bench.properties().number("CL_DEVICE_PROFILING_TIMER_RESOLUTION")),
                    1e-4);
}

std::string impossibility(const DeviceBench& bench, const Observation& seen)
{
    const auto& times = seen.times;
    if (!times.ordered())
        return formatted("event times are out of order: queued {}, submitted {}, started {}, ended {} ns", times.queued,
                         times.submitted, times.started, times.ended);
    if (times.seconds() > seen.hostSeconds() * (1 + rateTolerance) + slack(bench))
        return formatted("an event took {} inside {} on the host's clock", formatSeconds(times.seconds()),
                         formatSeconds(seen.hostSeconds()));
    return {};
}

/// Two events a while apart must be as far apart as the host saw them. A busy host only widens the bounds.
std::string rateProblem(const DeviceBench& bench, const Observation& first, const Observation& second)
{
    const double device = static_cast<double>(static_cast<std::int64_t>(second.times.ended - first.times.ended)) * 1e-9;
    const double least = std::chrono::duration<double>(second.before - first.after).count();
    const double most = std::chrono::duration<double>(second.after - first.before).count();
    if (device >= least * (1 - rateTolerance) - slack(bench) && device <= most * (1 + rateTolerance) + slack(bench))
        return {};
    return formatted("the device's clock advanced {:.3g} ms while the host's advanced {:.3g} ms", device * 1e3,
                     least * 1e3);
}

std::string examine(DeviceBench& bench, const cl::Kernel& kernel)
{
    const auto spin = [&](cl_uint loops) {
        bench.tick();
        return observe(bench, kernel.with(bench.mailbox(), loops, freshSeed()), cl::line(1, 1));
    };
    spin(1);
    const auto first = spin(1);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    const auto second = spin(1);
    for (const auto& problem :
         {impossibility(bench, first), impossibility(bench, second), rateProblem(bench, first, second)})
        if (!problem.empty())
            return problem;

    // A kernel of some milliseconds must also account for nearly all of the host's wait, at least once.
    double bestShare = 0;
    cl_uint loops = 256;
    for (int tries = 0; tries < 24 && bestShare < 0.92;) {
        const auto seen = spin(loops);
        if (auto problem = impossibility(bench, seen); !problem.empty())
            return problem;
        bestShare = std::max(bestShare, seen.times.seconds() / seen.hostSeconds());
        if (seen.hostSeconds() < 2e-3 * (1 + tries) && loops < (1U << 28))
            loops *= 2;
        else
            ++tries;
    }
    return bestShare >= 0.92 ? ""
                             : formatted("events account for only {:.0f}% of a long kernel's time on the host's clock",
                                         bestShare * 100);
}

/// The host's time for a launch that does next to nothing.
double launchSeconds(DeviceBench& bench)
{
    return bench.remember("launch seconds", [&] {
        Samples times(7);
        std::ranges::generate(times, [&] {
            return observe(bench, bench.sharedKernel("spin").with(bench.mailbox(), cl_uint{1}, freshSeed()),
                           cl::line(1, 1))
                .hostSeconds();
        });
        return median(times);
    });
}

} // namespace

std::string findClockProblem(DeviceBench& bench)
{
    const auto& kernel = bench.sharedKernel("spin");
    try {
        return examine(bench, kernel);
    } catch (const cl::ClError& error) {
        return formatted("the driver gives no event times: {}", error.what());
    }
}

bool trustsDeviceClock(DeviceBench& bench)
{
    if (!bench.clockProblem)
        bench.clockProblem = findClockProblem(bench);
    return bench.clockProblem->empty();
}

cl::EventTimes profile(DeviceBench& bench, Stopwatch& watch, const cl::Kernel& kernel, const cl::Range& range)
{
    std::string problem;
    try {
        const auto seen = observe(bench, kernel, range);
        watch.clock = timed_by::event;
        watch.metrics["host_seconds"] = seen.hostSeconds();
        watch.stop();
        watch.doubtful = seen.hostSeconds() > 1.5 * seen.times.seconds() + 3 * launchSeconds(bench) + 1e-4;
        problem = impossibility(bench, seen);
        if (problem.empty() && seen.times.ended > seen.times.started)
            return seen.times;
    } catch (const cl::ClError& error) {
        if (error.code != CL_PROFILING_INFO_NOT_AVAILABLE)
            throw;
        problem = error.what();
    }
    bench.clockProblem = problem.empty() ? "an event took no time at all" : problem;
    throw ClockFailed();
}

Timed launchOf(DeviceBench& bench, const cl::Kernel* kernel, const cl::Range& range, std::function<void()> bind)
{
    const bool byEvent = trustsDeviceClock(bench);
    bench.pinWorkers(Pinning::OneEach);
    return [&bench, kernel, range, bind = std::move(bind), byEvent](Stopwatch& watch) {
        if (bind)
            bind();
        watch.start();
        if (byEvent) {
            watch.reported = {profile(bench, watch, *kernel, range).seconds()};
            return;
        }
        bench.queue().launch(*kernel, range);
        bench.queue().finish();
        watch.clock = fallbackClock;
    };
}

} // namespace clscope
