// Many durations in little memory: exact count, total and extremes, and quantiles to within 2%.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

class Distribution {
public:
    void add(Time duration)
    {
        const std::size_t bin =
            std::bit_cast<std::uint32_t>(static_cast<float>(std::max<Time>(duration, 1))) >> droppedBits;
        if (bin - m_firstBin >= m_bins.size()) [[unlikely]]
            widenTo(bin);
        ++m_bins[bin - m_firstBin];
        ++m_count;
        m_total += static_cast<double>(duration);
        m_least = std::min(m_least, duration);
        m_most = std::max(m_most, duration);
    }

    std::uint64_t count() const { return m_count; }
    double seconds() const { return m_total * 1e-9; }
    /// In seconds; nothing if it is empty. 0 and 1 give the extremes.
    std::optional<double> quantile(double fraction) const;
    /// The factor by which they lie from their middle, either way; 1 if it is empty.
    double straying() const;
    /// How many lie in each of `bars` steps from the least to the greatest, on a logarithmic scale.
    std::vector<std::uint64_t> histogram(std::size_t bars) const;

private:
    /// A float's exponent and the first five bits of its fraction number the bins: 32 to each doubling.
    static constexpr int droppedBits = 23 - 5;

    static Time middleOf(std::size_t bin);
    void widenTo(std::size_t bin);

    std::uint64_t m_count = 0;
    double m_total = 0;
    Time m_least = never;
    Time m_most = 0;
    std::size_t m_firstBin = 0;
    std::vector<std::uint32_t> m_bins;
};

} // namespace clscope::trace
