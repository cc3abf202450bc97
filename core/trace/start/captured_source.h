// A captured program's source, made to build without the folders that it included from.
#pragma once

#include <filesystem>
#include <string>

namespace clscope::trace::start {

/// Saves the source as STEM.cl, and its headers beside it. Returns the options without their -I. Throws SaveError.
std::string saveWithHeaders(const std::string& source, const std::string& options,
                            const std::filesystem::path& workingFolder, const std::filesystem::path& stem);

} // namespace clscope::trace::start
