// From raw samples to a figure with an honest interval.
#pragma once

#include <optional>
#include <vector>

namespace clscope {

using Samples = std::vector<double>;

/// The value below which `fraction` of the samples lie, interpolated. The samples must not be empty.
double quantile(Samples samples, double fraction);
double median(Samples samples);
double mean(const Samples& samples);
/// The unbiased variance; zero for fewer than two samples.
double variance(const Samples& samples);
/// Of so many normal values with this variance.
double varianceOfMedian(double variance, std::size_t count);
/// The t that Student's distribution exceeds, on either side, with total probability `risk`.
double studentT(double degreesOfFreedom, double risk = 0.05);

struct Interval {
    double low = 0;
    double high = 0;
};

struct Estimate {
    double value = 0;
    std::optional<Interval> interval; ///< 95%; none under three passes
};

/// Samples within a pass share that moment's conditions, so each pass counts once, through its median.
/// The value is the median of those. The interval is Student's over their logarithms, so it stays positive. Of five
/// passes or more, it leaves out those that were disturbed. It allows for the drift of the run as a whole.
Estimate estimate(const std::vector<Samples>& passes);

} // namespace clscope
