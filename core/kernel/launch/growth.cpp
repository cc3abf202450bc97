#include "kernel/launch/growth.h"

#include "kernel/launch/sizing.h"
#include "kernel/setup/expression.h"
#include "kernel/setup/grid.h"
#include "kernel/setup/source_text.h"
#include "model/formatted.h"

#include <cmath>

namespace clscope {
namespace {

constexpr Bytes smallestStep = 4 * KiB;
constexpr Bytes growth = 4;
/// A launch that is shorter than this is mostly the launching.
constexpr double telling = 1e-3;

double longestLaunch(const DeviceBench& bench, const KernelSetup& setup, double knownSeconds)
{
    // Panfrost resets the GPU after half a second, and amdgpu after two. A CPU has no watchdog, but its user waits.
    return setup.longestLaunch > 0 ? setup.longestLaunch : std::max(2 * knownSeconds, isCpu(bench) ? 1 : 0.5);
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

/// For a launch that no size makes smaller: its first work-groups. A kernel that asks how many there are would do all
/// of the work in those, so it gets shorter loops instead. Nothing if it can have neither.
std::optional<OwnLaunch> partOfLaunch(DeviceBench& bench, KernelSetup setup, const KernelSignature& signature,
                                      const Configuration& configuration, const Numbers& problem,
                                      const OwnBuffers& buffers, double share)
{
    auto launch = launchFor(bench, setup, configuration, problem, buffers);
    const auto& text = kernelText(setup.source, signature.name);
    const auto units = static_cast<double>(bench.properties().number("CL_DEVICE_MAX_COMPUTE_UNITS"));
    auto& range = launch.range;
    const auto groupsIn = [&](std::size_t i) { return range.global[i] / std::max<std::size_t>(1, range.local[i]); };
    if (!setup.isBinary && !text.mentions("get_global_size") && !text.mentions("get_num_groups") &&
        static_cast<double>(groupsIn(0) * groupsIn(1) * groupsIn(2)) >= 2 * units) {
        if (share * static_cast<double>(groupsIn(0) * groupsIn(1) * groupsIn(2)) < units)
            return {};
        for (auto i = std::size_t{range.dimensions}; i-- > 0;) {
            const double groups = std::max(1.0, std::floor(share * static_cast<double>(groupsIn(i))));
            share *= static_cast<double>(groupsIn(i)) / groups;
            range.global[i] = static_cast<std::size_t>(groups) * std::max<std::size_t>(1, range.local[i]);
            share = std::min(share, 1.0);
        }
        return launch;
    }
    Strings shorter;
    for (const auto& argument : signature.arguments)
        if (const auto setting =
                isInteger(argument) && text.loopsTo(argument.name) ? settingOf(setup, signature, argument) : "hex:";
            !setup.isCaptured() && !setting.starts_with("hex:") && share * evaluate(setting, launch.values) >= 64)
            shorter.push_back(formatted("{}={}", argument.name, std::floor(share * evaluate(setting, launch.values))));
    append(setup.arguments, shorter);
    return shorter.empty() ? std::nullopt : std::optional(launchFor(bench, setup, configuration, problem, buffers));
}

} // namespace

bool isCpu(const DeviceBench& bench)
{
    return bench.properties().isCpu();
}

void growTowards(DeviceBench& bench, const KernelSetup& setup, const Configuration& configuration, Bytes size,
                 const OwnBuffers& buffers, double knownSeconds)
{
    const auto signature = signatureOf(bench, setup, configuration);
    const auto problemAt = [&](Bytes step) { return partOfProblem(setup, signature, size, step); };
    const auto elementsAt = [&](Bytes step) { return problemAt(step).at("n"); };
    const double limit = longestLaunch(bench, setup, knownSeconds);
    Forecast forecast;
    const auto refuse = [&](double seconds, const std::string& advice) {
        throw Skipped(
            formatted("a launch would take about {}, and a watchdog may end one of {}. Try {}--longest-launch",
                      formatSeconds(seconds), formatSeconds(limit), advice));
    };
    if (const auto whole = sizeOfProblem(setup, signature, size);
        setup.isCaptured() || !dependsOnSize(setup, signature, launchValues(whole, configuration, {1, 1, 1}))) {
        // Few groups leave a GPU idle, so each step promises a shorter launch than the last.
        for (int halvings = 20; halvings >= 0 && (forecast.elements == 0 || forecast.at(1) > limit); --halvings) {
            const double share = std::ldexp(1, -halvings);
            if (forecast.at(share) > limit)
                refuse(forecast.at(1), "");
            if (const auto part = halvings > 0
                                      ? partOfLaunch(bench, setup, signature, configuration, whole, buffers, share)
                                      : std::nullopt)
                forecast.add(share, secondsOfLaunch(bench, *part, buffers));
        }
        return;
    }
    std::vector<Bytes> steps{size};
    while (steps.back() / growth >= smallestStep)
        steps.push_back(steps.back() / growth);

    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
        if (forecast.at(elementsAt(*step)) > limit)
            refuse(forecast.at(elementsAt(size)), "--sizes " + formatBytesExactly(*step / growth) + ", or ");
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
