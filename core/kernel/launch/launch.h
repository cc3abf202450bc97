// One configuration of a user's kernel, with its arguments set.
#pragma once

#include "kernel/launch/buffer.h"
#include "model/run.h"

namespace clscope {

/// By argument. Several arguments may share one, and a null pointer has none.
using OwnBuffers = std::map<std::string, std::shared_ptr<OwnBuffer>>;

struct OwnLaunch {
    const cl::Kernel* kernel;
    cl::Range range;
    Numbers values;
    Numbers metrics;
};

/// Throws BuildError, or InputError if this driver or these macros declare it so that the settings do not fit.
KernelSignature signatureOf(DeviceBench& bench, const KernelSetup& setup, const Configuration& configuration);
/// Throws Unsupported for a work-group that the kernel or the device cannot have. All 0 is left to the driver.
Extent groupOf(DeviceBench& bench, const KernelSignature& kernel, const Configuration& configuration);
bool globalDependsOnSize(const KernelSetup& setup, const Numbers& values);
/// Whether a smaller problem makes a smaller launch, by its range or by its arguments.
bool dependsOnSize(const KernelSetup& setup, const KernelSignature& kernel, const Numbers& values);
/// The largest buffer's, if neither the buffers nor the launch depend on the size that is asked for; or else 0.
Bytes sizeOfFixedBuffers(const KernelSetup& setup, const KernelSignature& kernel, const Numbers& values);
/// Rounded up. Throws Skipped unless it is positive.
std::uint64_t countOf(const std::string& expression, const Numbers& values);
/// Throws Skipped if the work-group does not suit it.
cl::Range rangeFor(const KernelSetup& setup, const KernelSignature& signature, const Extent& group,
                   const Numbers& values);
/// It lasts for this trial. Throws Skipped.
OwnLaunch launchFor(DeviceBench& bench, const KernelSetup& setup, const Configuration& configuration,
                    const Numbers& problem, const OwnBuffers& buffers);
/// What was chosen for the user, with the values that it came to.
Note guessesIn(const KernelSetup& setup, const KernelSignature& kernel, const Numbers& values);

} // namespace clscope
