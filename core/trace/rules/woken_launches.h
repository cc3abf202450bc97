// What launches on a CPU lose by following a wait. Its workers fall asleep, and the system may wake two of them on one
// core. With two cores, such a launch takes twice as long as the others; without the wait it would not.
#pragma once

#include "trace/read/trace.h"

#include <map>

namespace clscope::trace {

class WokenLaunches {
public:
    /// Ignores those of other devices, and those without times.
    void add(const Trace& trace, const Command& launch);
    /// A kernel may also vary by itself, so this is never more than the waits' own cost.
    double secondsLost(double waitsCost) const;
    /// If every launch lacked a core, none would stand out.
    double mostSecondsLost() const { return m_shareOfOneCore; }

private:
    std::map<Index, std::vector<float>> m_secondsByWork;
    double m_shareOfOneCore = 0;
};

} // namespace clscope::trace
