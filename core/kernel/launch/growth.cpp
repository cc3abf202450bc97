#include "kernel/launch/growth.h"

#include "kernel/setup/grid.h"
#include "model/formatted.h"

#include <cmath>

namespace clscope {
namespace {

constexpr Bytes smallestStep = 4 * KiB;
constexpr Bytes growth = 4;
/// A launch that is shorter than this is mostly the launching.
constexpr double telling = 1e-3;

double longestLaunch(const DeviceBench& bench, const KernelSetup& setup)
{
    // Panfrost resets the GPU after half a second, and amdgpu after two. A CPU has no watchdog, but its user waits.
    return setup.longestLaunch > 0                                            ? setup.longestLaunch
           : bench.properties().lists("CL_DEVICE_TYPE", "CL_DEVICE_TYPE_CPU") ? 1
                                                                              : 0.5;
}

double secondsOfLaunch(DeviceBench& bench, const OwnLaunch& launch, const OwnBuffers& buffers)
{
    const auto once = [&] {
        bench.tick();
        const auto start = Clock::now();
        bench.queue().launch(*launch.kernel, launch.range);
        bench.queue().finish();
        return secondsSince(start);
    };
    const auto restored = [&] {
        for (const auto& [name, buffer] : buffers)
            if (buffer)
                buffer->restore();
        bench.queue().finish();
    };
    restored();
    const double first = once();
    if (first < telling)
        return first;
    restored();
    return std::min(first, once()); // the first may have waited for the compiler
}

/// Time is taken to grow as it last did, and at least in proportion.
struct Forecast {
    double elements = 0;
    double seconds = 0;
    double power = 1;

    double at(double more) const { return elements > 0 ? seconds * std::pow(more / elements, power) : 0; }

    void add(double more, double took)
    {
        if (seconds > telling && more > elements)
            power = std::clamp(std::log(took / seconds) / std::log(more / elements), 1.0, 2.0);
        elements = more;
        seconds = took;
    }
};

} // namespace

void growTowards(DeviceBench& bench, const KernelSetup& setup, const Configuration& configuration, Bytes size,
                 const OwnBuffers& buffers)
{
    const auto signature = signatureOf(bench, setup, configuration);
    const auto problemAt = [&](Bytes step) { return partOfProblem(setup, signature, size, step); };
    const auto elementsAt = [&](Bytes step) { return problemAt(step).at("n"); };
    const double limit = longestLaunch(bench, setup);
    // Steps that are no smaller would each be taken for a quarter of the next.
    if (!dependsOnSize(setup, signature, launchValues(problemAt(size), configuration, {1, 1, 1})))
        return;
    std::vector<Bytes> steps{size};
    while (steps.back() / growth >= smallestStep)
        steps.push_back(steps.back() / growth);

    Forecast forecast;
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
        if (forecast.at(elementsAt(*step)) > limit)
            throw Skipped(formatted(
                "a launch would take about {}, and a watchdog may end one of {}. Try --sizes {}, or --longest-launch",
                formatSeconds(forecast.at(elementsAt(size))), formatSeconds(limit),
                formatBytesExactly(*step / growth)));
        try {
            if (*step < size)
                forecast.add(
                    elementsAt(*step),
                    secondsOfLaunch(bench, launchFor(bench, setup, configuration, problemAt(*step), buffers), buffers));
        } catch (const Skipped&) {
            // The work-group does not fit so small a problem.
        }
    }
}

} // namespace clscope
