// Bytes, seconds and the units that results are given in, with their printed forms.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace clscope {

using Bytes = std::uint64_t;
inline constexpr Bytes KiB = 1024;
inline constexpr Bytes MiB = 1024 * KiB;
inline constexpr Bytes GiB = 1024 * MiB;
/// A card's driver takes memory in such pages, and carves smaller buffers out of them.
inline constexpr Bytes cardsPage = 2 * MiB;

using Clock = std::chrono::steady_clock;

inline double secondsSince(Clock::time_point start)
{
    return std::chrono::duration<double>(Clock::now() - start).count();
}

constexpr std::uint64_t divideUp(std::uint64_t value, std::uint64_t step)
{
    return (value + step - 1) / step;
}

constexpr std::uint64_t roundUp(std::uint64_t value, std::uint64_t step)
{
    return divideUp(value, step) * step;
}

/// Rates, such as GB/s, are better higher. Times are better lower.
bool isRate(std::string_view unit);
/// The figure for `work` bytes, operations or repetitions done in `seconds`.
double valueOf(std::string_view unit, double work, double seconds);
/// The inverse of valueOf.
double secondsOf(std::string_view unit, double work, double value);

/// Three significant digits, and every digit of a large number: 0.0123, 48.3, 65,553.
std::string formatNumber(double value);
std::string formatValue(double value, std::string_view unit);
/// "4 KiB", "1.5 MiB", "954 MiB"
std::string formatBytes(Bytes size);
/// The shortest text that parseSize reads back exactly: "4KiB", "1000001".
std::string formatBytesExactly(Bytes size);
/// "8.5 µs", "1.2 s"
std::string formatSeconds(double seconds);
/// A rough wait: "9 s", "2 min".
std::string formatWait(double seconds);

} // namespace clscope
