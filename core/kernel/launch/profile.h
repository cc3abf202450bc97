// The device's part of explaining a kernel: one configuration's time, and what the driver tells of it.
#pragma once

#include "measure/experiment.h"

namespace clscope {

/// It is in no catalogue. model/kernel_profile.h names it and its results.
Experiment kernelProfileExperiment(const KernelSetup& setup);

} // namespace clscope
