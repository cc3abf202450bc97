#include "model/statistics.h"

#include "model/text.h"

#include <cmath>
#include <numbers>
#include <numeric>

namespace clscope {
namespace {

/// Of the logarithm of a pass's median, by the quartiles of its samples.
double samplingVariance(const Samples& pass)
{
    return varianceOfMedian(std::pow(std::log(quantile(pass, 0.75) / quantile(pass, 0.25)) / 1.349, 2), pass.size());
}

/// Something else had the machine in a pass that took half as long again as most. It takes five to tell which.
Samples undisturbed(Samples medians)
{
    if (medians.size() >= 5)
        std::erase_if(medians, [most = 1.5 * median(medians)](double seconds) { return seconds > most; });
    return medians;
}

} // namespace

double quantile(Samples samples, double fraction)
{
    std::ranges::sort(samples);
    const double position = fraction * static_cast<double>(samples.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    return std::lerp(samples[below], samples[std::min(below + 1, samples.size() - 1)], position - std::floor(position));
}

double median(Samples samples)
{
    return quantile(std::move(samples), 0.5);
}

double mean(const Samples& samples)
{
    return std::reduce(samples.begin(), samples.end()) / static_cast<double>(samples.size());
}

double variance(const Samples& samples)
{
    if (samples.size() < 2)
        return 0;
    const double centre = mean(samples);
    double sum = 0;
    for (const double sample : samples)
        sum += (sample - centre) * (sample - centre);
    return sum / static_cast<double>(samples.size() - 1);
}

double varianceOfMedian(double variance, std::size_t count)
{
    return std::numbers::pi / 2 * variance / static_cast<double>(count);
}

double studentT(double degreesOfFreedom, double risk)
{
    // With t = sqrt(n) / tan(a), the density of a is proportional to sin(a)^(n-1) on [0, pi/2], and the tail starts
    // at a = 0. The integral is accumulated once, then searched.
    constexpr int steps = 512;
    constexpr double step = std::numbers::pi / 2 / steps;
    const double n = std::clamp(degreesOfFreedom, 1.0, 500.0);
    static const auto logSines = [] {
        std::array<double, steps> all{};
        for (int i = 0; i < steps; ++i)
            all[i] = std::log(std::sin((i + 0.5) * step));
        return all;
    }();
    double tail[steps + 1] = {};
    for (int i = 0; i < steps; ++i)
        tail[i + 1] = tail[i] + std::exp(logSines[i] * (n - 1));
    const double wanted = risk * tail[steps];
    const auto i = std::upper_bound(tail, tail + steps, wanted) - tail - 1;
    const double angle = (static_cast<double>(i) + (wanted - tail[i]) / (tail[i + 1] - tail[i])) * step;
    return std::sqrt(n) / std::tan(angle);
}

Estimate estimate(const std::vector<Samples>& passes)
{
    const Samples medians = mapped(passes, median);
    Estimate result{.value = median(medians)};
    if (medians.size() < 3)
        return result;
    const Samples logs = mapped(undisturbed(medians), [](double value) { return std::log(value); });
    const auto n = static_cast<double>(logs.size());
    // A few passes may agree by luck, but cannot be steadier than their own samples allow.
    const double spread = std::max(variance(logs), median(mapped(passes, samplingVariance)));
    // Passes share their process and the host's state, so the whole run strays too, about as far as one pass does.
    // Only a long run sees enough of that drift to average it out.
    const double ofTheRun = 1.96 * std::sqrt(std::min(1.0, 9 / n));
    const double reach = std::hypot(studentT(n - 1) / std::sqrt(n), ofTheRun) * std::sqrt(spread);
    const auto [low, high] = std::minmax({result.value, std::exp(mean(logs))});
    result.interval = {low * std::exp(-reach), high * std::exp(reach)};
    return result;
}

} // namespace clscope
