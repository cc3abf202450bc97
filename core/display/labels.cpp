#include "display/labels.h"

#include "model/formatted.h"
#include "model/kernel_setup.h"

namespace clscope {

std::string deviceBrief(const Device& device)
{
    const auto& properties = device.properties;
    Strings facts;
    for (const auto& type : properties.list("CL_DEVICE_TYPE"))
        if (type != "CL_DEVICE_TYPE_DEFAULT")
            facts.push_back(replaced(type, "CL_DEVICE_TYPE_", ""));
    if (const auto units = properties.number("CL_DEVICE_MAX_COMPUTE_UNITS"))
        facts.push_back(counted(units, "compute unit"));
    if (const auto memory = properties.number("CL_DEVICE_GLOBAL_MEM_SIZE"))
        facts.push_back(formatBytes(memory));
    if (const auto version = words(properties.text("CL_DEVICE_VERSION")); version.size() >= 2)
        facts.push_back(version[0] + " " + version[1]);
    return join(facts, " · ");
}

std::string formatX(Axis axis, std::uint64_t x)
{
    return axis == Axis::Size || axis == Axis::Offset ? formatBytes(x) : std::to_string(x);
}

std::string describeLimits(const Numbers& limits)
{
    const auto of = [&](const char* name) {
        return limits.contains(name) ? static_cast<Bytes>(std::clamp(limits.at(name), 0.0, 1e18)) : 0;
    };
    return formatted("work-groups of up to {}, best in multiples of {}; {} of private and {} of local memory",
                     of(limit::workGroup), of(limit::multiple), formatBytes(of(limit::privateMemory)),
                     formatBytes(of(limit::localMemory)));
}

} // namespace clscope
