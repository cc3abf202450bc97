// Timing kernels by their events, once the device's clock has been held against the host's.
#pragma once

#include "measure/bench.h"

namespace clscope {

/// Checks the clock afresh. Returns what is wrong with it, or nothing.
std::string findClockProblem(DeviceBench& bench);
/// Checks it the first time.
bool trustsDeviceClock(DeviceBench& bench);

/// Launches and waits. Returns the event's times, which the watch's host time bears out. Throws ClockFailed.
cl::EventTimes profile(DeviceBench& bench, Stopwatch& watch, const cl::Kernel& kernel, const cl::Range& range);
/// Times one launch on the best clock there is, and pins a CPU's workers. `bind` sets the arguments that change from
/// sample to sample.
Timed launchOf(DeviceBench& bench, const cl::Kernel* kernel, const cl::Range& range, std::function<void()> bind = {});

} // namespace clscope
