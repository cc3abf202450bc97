// The macros that a kernel's source defines itself.
#pragma once

#include "model/kernel_setup.h"

namespace clscope {

/// A compiler lets the source's own #define win over -D. Here those of the set-up's macros are put out of the way.
std::string sourceToBuild(const KernelSetup& setup);
/// Whether the macro's value is set in the source, and not in the build options.
bool isDefinedInSource(const KernelSetup& setup, const std::string& name);
/// NAME=VALUE for each whole number that the source or the options define, the kernel uses, and the set-up leaves be.
Strings macrosToSweep(const KernelSetup& setup);
/// Those that the set-up gives several values, and that neither the source nor the launch has.
Strings unusedMacros(const KernelSetup& setup);

} // namespace clscope
