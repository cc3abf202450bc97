// A user's kernel on disk: its source with the files that it includes, and its saved set-up.
#pragma once

#include "model/kernel_setup.h"

#include <optional>

namespace clscope {

inline constexpr Bytes largestSource = 4 * MiB;

/// One file as the compiler gets it: with line feeds, and without a byte-order mark. Throws InputError.
std::string readSource(const std::string& path);

/// Reads the set-up's source afresh, with its includes in place, so that it builds the same on any host.
/// `edited` stands in for the text of its own file. Returns the files that were read. Throws InputError.
Strings reloadSource(KernelSetup& setup, const std::optional<std::string>& edited = {});

/// From a .json set-up, or from a source file with every setting left to its default. Throws InputError.
KernelSetup openKernel(const std::string& path);

/// Paths are saved relative to the set-up, so that its folder can be moved. Throws SaveError.
void saveSetup(const std::string& path, KernelSetup setup);

} // namespace clscope
