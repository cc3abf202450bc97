// The shape of a kernel's problem, as its source and its arguments' names suggest it.
#pragma once

#include "kernel/setup/arguments.h"

namespace clscope {

/// What an integer's name says that it is.
enum class Meaning { Unknown, Count, Width, Height, Depth, Side, Offset, Window, NoSize };

bool isInteger(const KernelArgument& argument);
Meaning meaningOf(const std::string& declared);

/// The problem's shape. A kernel that takes a row for each work-item has a grid of two sides, and a launch of one.
struct Grid {
    std::size_t launched;
    std::size_t sides;
    bool square; ///< its sizes are those of matrices, whose roles we cannot tell apart
};

Grid gridOf(const KernelSetup& setup, const KernelSignature& kernel);

/// The size of a buffer that just holds the problem, if the user has given all of its sides as numbers; or else 0.
Bytes statedSize(const KernelSetup& setup, const KernelSignature& kernel);
/// A corner of the problem of that size, of about `part` bytes.
Numbers partOfProblem(const KernelSetup& setup, const KernelSignature& kernel, Bytes size, Bytes part);

} // namespace clscope
