// Counts what a kernel does, from a sample of its work-groups. It never frees anything, and is for a process of its
// own.
#pragma once

#include "kernel/counts/counts.h"

namespace clscope::simulate {

/// What stops it is the counts' problem.
explain::Counts simulate(const explain::Simulation& simulation);

} // namespace clscope::simulate
