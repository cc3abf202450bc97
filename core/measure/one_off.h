// Time that only a first pass spends: builds, races and calibrations. The estimate of the time left leaves it out.
#pragma once

#include "model/units.h"

namespace clscope {

/// Counts its lifetime, on this thread. One within another adds nothing.
class OneOff {
public:
    OneOff() { ++s_depth; }
    ~OneOff() { s_seconds += --s_depth == 0 ? secondsSince(m_start) : 0; }
    OneOff(const OneOff&) = delete;
    OneOff& operator=(const OneOff&) = delete;

    static double secondsSoFar() { return s_seconds; }

private:
    static inline thread_local int s_depth = 0;
    static inline thread_local double s_seconds = 0;
    Clock::time_point m_start = Clock::now();
};

} // namespace clscope
