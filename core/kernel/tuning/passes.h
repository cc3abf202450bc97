// What the passes over a user's kernel need from the other configurations, and do to them.
#pragma once

#include "model/protocol.h"

namespace clscope {

/// Gives the job its kernel, and at each size the configurations to hold it against.
void addKernel(Job& job, const Run& run, const Series& series, const KernelSetup& kernel);
/// A kernel whose bytes are not known is shown by its time. Returns the places of the series that changed.
std::vector<std::size_t> chooseKernelUnit(Run& run, const std::string& experiment);

} // namespace clscope
