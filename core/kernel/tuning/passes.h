// What the passes over a user's kernel need from the other configurations.
#pragma once

#include "model/protocol.h"

namespace clscope {

/// A tie that is too wide gets up to so many more.
inline constexpr int mostTiePasses = 6;

/// Gives the job its kernel, and at each size the configurations to hold it against; a timeline, the winner.
void addKernel(Job& job, const Run& run, const Series& series, const KernelSetup& kernel);
/// Leaves a timeline with the sizes that the winner has had.
void followTheWinner(const Run& run, Series& timeline);
/// The size at which a configuration leads together with one that is far slower or faster; or none.
X sizeOfWideTie(const Run& run, const Series& series);

} // namespace clscope
