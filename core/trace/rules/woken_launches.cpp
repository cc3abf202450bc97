#include "trace/rules/woken_launches.h"

#include <algorithm>

namespace clscope::trace {

void WokenLaunches::add(const Trace& trace, const Command& launch)
{
    const auto& device = trace.deviceOf(launch);
    if (!device.isCpu || launch.timed == Timed::No)
        return;
    const double seconds = inSeconds(launch.span().length());
    m_secondsByWork[launch.work].push_back(static_cast<float>(seconds));
    if (device.computeUnits > 1)
        m_shareOfOneCore += seconds / static_cast<double>(device.computeUnits);
}

double WokenLaunches::secondsLost(double waitsCost) const
{
    double lost = 0;
    for (auto [work, times] : m_secondsByWork) {
        const auto decile = times.begin() + std::ssize(times) / 10;
        std::ranges::nth_element(times, decile);
        const double fast = *decile;
        double usual = 0;
        double usualCount = 0;
        double doubled = 0;
        double doubledCount = 0;
        for (const double time : times)
            if (time <= 1.5 * fast) {
                usual += time;
                ++usualCount;
            } else if (time <= 2.5 * fast) {
                doubled += time;
                ++doubledCount;
            }
        lost += doubled - doubledCount * usual / usualCount;
    }
    return std::min(lost, waitsCost);
}

} // namespace clscope::trace
