// The experiments that are made from a user's own kernel.
#pragma once

#include "measure/experiment.h"

namespace clscope {

/// Those that kernelExperiments describes. Throws InputError.
Experiments ownKernelExperiments(const KernelSetup& setup);

} // namespace clscope
