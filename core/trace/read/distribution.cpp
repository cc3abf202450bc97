#include "trace/read/distribution.h"

#include <cmath>

namespace clscope::trace {

Time Distribution::middleOf(std::size_t bin)
{
    return static_cast<Time>(
        std::bit_cast<float>(static_cast<std::uint32_t>(bin << droppedBits | 1U << (droppedBits - 1))));
}

void Distribution::widenTo(std::size_t bin)
{
    if (m_bins.empty())
        m_firstBin = bin;
    if (bin < m_firstBin) {
        m_bins.insert(m_bins.begin(), m_firstBin - bin, 0);
        m_firstBin = bin;
    }
    if (bin - m_firstBin >= m_bins.size())
        m_bins.resize(bin - m_firstBin + 1);
}

std::optional<double> Distribution::quantile(double fraction) const
{
    if (m_count == 0)
        return {};
    if (fraction <= 0 || fraction >= 1)
        return inSeconds(fraction <= 0 ? m_least : m_most);
    double below = 0;
    std::size_t bin = 0;
    while ((below += m_bins[bin]) < fraction * static_cast<double>(m_count))
        ++bin;
    return inSeconds(std::clamp(middleOf(m_firstBin + bin), m_least, m_most));
}

double Distribution::straying() const
{
    // Where the clocks' fit or a thread's turn was misjudged, some seem to take no time at all. But little can hurry a
    // command, so the quick ones lie no further from the median than the slow ones do.
    const double usual = quantile(0.5).value_or(0);
    const double most = quantile(0.9).value_or(0);
    return usual > 0 ? std::sqrt(most / std::max(*quantile(0.1), usual * usual / most)) : 1;
}

std::vector<std::uint64_t> Distribution::histogram(std::size_t bars) const
{
    std::vector<std::uint64_t> counts(bars);
    for (std::size_t bin = 0; bin < m_bins.size(); ++bin)
        counts[(2 * bin + 1) * bars / (2 * m_bins.size())] += m_bins[bin];
    return counts;
}

} // namespace clscope::trace
