// How large a user's problem is, as far as that takes no device.
#pragma once

#include "kernel/setup/arguments.h"

namespace clscope {

/// The size that a capture, its files or its buffers' counts fix; 0 if any size may be asked for.
Bytes ownSizeOf(const KernelSetup& setup, const KernelSignature& kernel, const Configuration& configuration);
/// n, w, h and d at this size.
Numbers sizeOfProblem(const KernelSetup& setup, const KernelSignature& signature, Bytes size);
/// All configurations share a buffer, so a count that depends on them is the greatest of theirs.
Numbers valuesForCount(const std::string& count, const Numbers& size, const std::vector<Configuration>& configurations);

} // namespace clscope
