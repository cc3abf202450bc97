#include "analysis/limits.h"

namespace clscope {
namespace {

/// Multiply-adds in one cycle of one compute unit, from NVIDIA's table of throughputs; 0 if it is not known.
/// AMD's and Intel's drivers do not tell their doubled designs from the others.
double fp32Lanes(const Properties& properties)
{
    const auto major = properties.number("CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV");
    const auto minor = properties.number("CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV");
    if (major < 5 || major > 12)
        return 0;
    return major == 7 || (minor == 0 && (major == 6 || major == 8)) ? 64 : 128;
}

std::optional<double> ifKnown(double limit)
{
    return limit > 0 ? std::optional(limit) : std::nullopt;
}

double figure(const Device& device, const char* property)
{
    return static_cast<double>(device.properties.number(property));
}

} // namespace

std::optional<double> memoryLimit(const Device& device)
{
    constexpr double transfersPerCycle = 2;
    return ifKnown(transfersPerCycle * figure(device, "MEMORY_CLOCK_FREQUENCY") * figure(device, "MEMORY_BUS_WIDTH") /
                   8e3);
}

std::optional<double> fp32Limit(const Device& device)
{
    return ifKnown(2 * fp32Lanes(device.properties) * figure(device, "CL_DEVICE_MAX_COMPUTE_UNITS") *
                   figure(device, "CL_DEVICE_MAX_CLOCK_FREQUENCY") / 1e3);
}

} // namespace clscope
