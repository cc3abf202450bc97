// What sampling costs a thread that sleeps: the kernel sets a timer whenever it wakes, and cancels it when it stops.
#pragma once

#include "trace/format/records.h"

namespace clscope::trace {

/// Nanoseconds from one thread's signal until another runs.
struct WakingTimes {
    Word plain = 0;
    Word sampled = 0;
};

/// Takes about 20 ms.
WakingTimes measureWaking();

} // namespace clscope::trace
