// One visit to one point: warm up, sample and check.
#pragma once

#include "measure/experiment.h"

namespace clscope {

/// Says when a visit has samples enough.
struct StoppingRule {
    std::size_t mostSamples = 15;
    double allowanceSeconds = 1;

    /// Three if they are cheap, so that one hiccup cannot move the median.
    static std::size_t leastSamples(double secondsEach) { return secondsEach < 0.01 ? 3 : 1; }
    bool satisfied(std::size_t samples, double secondsEach, double spent) const
    {
        return samples >= mostSamples ||
               (samples >= leastSamples(secondsEach) && spent + secondsEach > allowanceSeconds);
    }
};

/// The visit's `costSeconds` is the least that another would take. Throws what the trial and its checks throw.
event::Visit sample(DeviceBench& bench, const Trial& trial, StoppingRule rule);

} // namespace clscope
