// Sizes and numbers as people type them.
#pragma once

#include "model/units.h"

#include <vector>

namespace clscope {

inline constexpr Bytes largestSize = GiB * MiB;
inline constexpr std::size_t mostPointsPerSweep = 1024;

/// "4096", "64M", "1.5 GiB", "64mb". M and MiB are 2^20, MB is 10^6. Throws InputError.
Bytes parseSize(std::string_view text);
/// Sizes and doubling ranges ("4k..1g"), separated by commas; sorted, each once. Throws InputError.
std::vector<Bytes> parseSizes(std::string_view text);
/// Text that parseSizes reads back as the same list.
std::string formatSizes(const std::vector<Bytes>& sizes);
/// A finite number with a decimal point. `what` names it in the InputError.
double parseNumber(std::string_view text, std::string_view what);

/// first, first × factor, … up to last.
std::vector<std::uint64_t> geometric(std::uint64_t first, std::uint64_t last, unsigned factor = 2);
/// Frames a second: "60", "29.97 fps" or "120Hz". Throws InputError.
double parseRate(std::string_view text);

} // namespace clscope
