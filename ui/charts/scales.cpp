#include "ui/charts/scales.h"

#include "display/labels.h"
#include "model/formatted.h"

#include <cmath>

namespace clscope {
namespace {

std::string tickLabel(double value)
{
    return value >= 1000 ? formatNumber(value) : formatted("{:g}", value);
}

} // namespace

double Scale::share(double value) const
{
    return logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
}

double Scale::valueAt(double share) const
{
    return logarithmic ? low * std::pow(high / low, share) : std::lerp(low, high, share);
}

Scale valueScale(const Samples& values, bool logarithmic, int labels)
{
    labels = std::max(labels, 2);
    const auto [least, most] = values.empty() ? std::ranges::minmax_result<double>{1, 1} : std::ranges::minmax(values);
    Scale scale{.logarithmic = logarithmic};
    if (logarithmic) {
        const int first = static_cast<int>(std::floor(std::log10(least)));
        const int last = std::max(first + 1, static_cast<int>(std::ceil(std::log10(most))));
        scale.low = std::pow(10, first);
        scale.high = std::pow(10, last);
        for (int power = first; power <= last; power += 1 + (last - first) / labels)
            for (const double digit : {1, 2, 5})
                if (const double value = digit * std::pow(10, power);
                    digit == 1 || (power < last && 3 * (last - first) <= labels))
                    scale.ticks.push_back({value, tickLabel(value)});
        return scale;
    }
    const double rough = std::max(most, 1e-30) * 1.03 / labels;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    const double step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
    const int steps = static_cast<int>(std::ceil(rough * labels / step));
    scale.high = step * steps;
    for (int i = 0; i <= steps; ++i)
        scale.ticks.push_back({step * i, tickLabel(step * i)});
    return scale;
}

Scale xScale(const Figure& figure, int labels)
{
    Interval range{12, 26};
    if (!figure.xs.empty()) {
        range = {std::log2(figure.xs.front()), std::log2(figure.xs.back())};
        for (const auto& marker : figure.markers)
            range = {std::min(range.low, std::log2(marker.x) - 0.3), std::max(range.high, std::log2(marker.x) + 0.3)};
        const double margin = std::max(0.02 * (range.high - range.low), figure.xs.size() == 1 ? 1 : 0.02);
        range = figure.options.zoom.value_or(Interval{range.low - margin, range.high + margin});
    }
    Scale scale{std::exp2(range.low), std::exp2(range.high), true};
    const int step = 1 + static_cast<int>((range.high - range.low) / std::max(labels, 2));
    for (int power = std::max(figure.markers.empty() ? 0 : -30, static_cast<int>(std::ceil(range.low)));
         power <= std::min(range.high, 60.0); ++power)
        if (power % step == 0)
            scale.ticks.push_back({std::exp2(power), power < 0
                                                         ? formatted("1/{}", 1 << -power)
                                                         : formatX(figure.experiment.axis, std::uint64_t{1} << power)});
    if (scale.ticks.size() < 2 || figure.xs.size() == 1) {
        scale.ticks.clear();
        for (const auto x : figure.xs)
            if (const auto value = static_cast<double>(x); value >= scale.low && value <= scale.high)
                scale.ticks.push_back({value, formatX(figure.experiment.axis, x)});
        if (std::ssize(scale.ticks) > std::max(labels, 2))
            scale.ticks.erase(scale.ticks.begin() + 1, scale.ticks.end() - 1);
    }
    return scale;
}

} // namespace clscope
