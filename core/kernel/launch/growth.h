// Coming up to a launch in steps, so that none is long enough for a watchdog to end it.
#pragma once

#include "kernel/launch/launch.h"

namespace clscope {

bool isCpu(const DeviceBench& bench);
/// Launches ever larger parts of the problem. Throws Skipped if the next would take too long. `knownSeconds` is what a
/// launch is known to have taken with no harm.
void growTowards(DeviceBench& bench, const KernelSetup& setup, const Configuration& configuration, Bytes size,
                 const OwnBuffers& buffers, double knownSeconds);

} // namespace clscope
