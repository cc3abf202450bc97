// Many durations in little memory: exact count, total and extremes, and quantiles to within 2%.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

class Distribution {
public:
    void add(Time duration);

    std::uint64_t count() const { return m_count; }
    double seconds() const { return m_total * 1e-9; }
    /// In seconds; nothing if it is empty. 0 and 1 give the extremes.
    std::optional<double> quantile(double fraction) const;
    /// How many lie in each of `bars` steps from the least to the greatest, on a logarithmic scale.
    std::vector<std::uint64_t> histogram(std::size_t bars) const;

private:
    std::uint64_t m_count = 0;
    double m_total = 0;
    Time m_least = never;
    Time m_most = 0;
    std::size_t m_firstBin = 0;
    std::vector<std::uint32_t> m_bins;
};

} // namespace clscope::trace
