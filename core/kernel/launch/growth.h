// Trying an unknown kernel on small problems first, so that no launch of it runs into a desktop's watchdog.
#pragma once

#include "kernel/launch/launch.h"

namespace clscope {

/// Launches it on ever larger parts of the buffers, which are those of `size`. Throws Skipped if at that size it would
/// take too long.
void growTowards(DeviceBench& bench, const KernelSetup& setup, const Configuration& configuration, Bytes size,
                 const OwnBuffers& buffers);

} // namespace clscope
