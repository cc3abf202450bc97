#include "model/units.h"

#include "model/formatted.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace clscope {
namespace {

constexpr std::array byteUnits{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};

double scaleOf(std::string_view unit)
{
    if (isRate(unit))
        return unit.starts_with('G') ? 1e-9 : 1;
    return unit == "ms" ? 1e3 : unit == "µs" ? 1e6 : unit == "ns" ? 1e9 : 1;
}

} // namespace

bool isRate(std::string_view unit)
{
    return unit.ends_with("/s");
}

double valueOf(std::string_view unit, double work, double seconds)
{
    return scaleOf(unit) * (isRate(unit) ? work / seconds : seconds / work);
}

double secondsOf(std::string_view unit, double work, double value)
{
    return isRate(unit) ? scaleOf(unit) * work / value : value * work / scaleOf(unit);
}

std::string formatNumber(double value)
{
    if (value == 0)
        return "0";
    // The nudge keeps 9.996 from printing as 10.00.
    const double magnitude = std::floor(std::log10(std::abs(value) * 1.0005));
    const int decimals = static_cast<int>(std::clamp(2 - magnitude, 0.0, 12.0));
    std::string text = formatted("{:.{}f}", value, decimals);
    if (decimals == 0)
        for (auto at = std::ssize(text) - 3; at > (value < 0 ? 1 : 0); at -= 3)
            text.insert(static_cast<std::size_t>(at), ",");
    return text;
}

std::string formatValue(double value, std::string_view unit)
{
    return formatted("{} {}", formatNumber(value), unit);
}

std::string formatBytes(Bytes size)
{
    auto value = static_cast<double>(size);
    std::size_t unit = 0;
    for (; value >= 1024; value /= 1024)
        ++unit;
    return formatted("{:.{}g} {}", value, value < 999 ? 3 : 4, byteUnits[unit]);
}

std::string formatBytesExactly(Bytes size)
{
    std::size_t unit = 0;
    for (; size != 0 && size % 1024 == 0; size /= 1024)
        ++unit;
    return formatted("{}{}", size, unit ? byteUnits[unit] : "");
}

std::string formatSeconds(double seconds)
{
    const char* unit = seconds >= 0.9995 ? "s" : seconds >= 0.9995e-3 ? "ms" : seconds >= 0.9995e-6 ? "µs" : "ns";
    return formatValue(valueOf(unit, 1, seconds), unit);
}

std::string formatWait(double seconds)
{
    return seconds < 90 ? formatted("{:.0f} s", std::max(1.0, seconds)) : formatted("{:.0f} min", seconds / 60);
}

} // namespace clscope
