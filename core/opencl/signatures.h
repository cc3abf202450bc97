// What a program declares: its kernels, their arguments and their limits.
#pragma once

#include "model/kernel_setup.h"
#include "opencl/queue.h"

namespace clscope::cl {

/// The build option without which a driver need not say.
inline constexpr const char* withArgumentInfo = " -cl-kernel-arg-info";

/// Of a program that was built from this source with these options. Runs none of its kernels. Throws ClError.
/// Where the driver does not tell the arguments, they are the `declared` ones, or else those that the source shows.
std::vector<KernelSignature> signaturesOf(cl_program program, const Queue& queue, const std::string& source,
                                          const std::string& options, const std::string& declared = {});

} // namespace clscope::cl
