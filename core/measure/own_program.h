// The program of a user's kernel, from its source or from a captured binary.
#pragma once

#include "measure/bench.h"
#include "model/kernel_setup.h"

namespace clscope {

/// These build once. They throw BuildError or InputError.
cl_program programOf(DeviceBench& bench, const KernelSetup& setup, const std::string& options);
const std::vector<KernelSignature>& kernelsOf(DeviceBench& bench, const KernelSetup& setup, const std::string& options);
/// With the first macros that build. If none do, it throws the first one's error.
const std::vector<KernelSignature>& kernelsOf(DeviceBench& bench, const KernelSetup& setup);

} // namespace clscope
