#include "model/device.h"

#include <fmt/format.h>

namespace clscope {
namespace {

template <class Value>
Value valueIn(const Properties& properties, std::string_view name)
{
    const auto found = properties.find(name);
    const Value* value = found == properties.end() ? nullptr : std::get_if<Value>(&found->second);
    return value ? *value : Value{};
}

} // namespace

std::uint64_t Properties::number(std::string_view name) const
{
    return valueIn<std::uint64_t>(*this, name);
}

bool Properties::flag(std::string_view name) const
{
    return valueIn<bool>(*this, name);
}

std::string Properties::text(std::string_view name) const
{
    return valueIn<std::string>(*this, name);
}

Strings Properties::list(std::string_view name) const
{
    return valueIn<Strings>(*this, name);
}

bool Properties::lists(std::string_view name, std::string_view item) const
{
    return clscope::contains(list(name), item);
}

Device subDevice(const Device& whole, unsigned part, unsigned parts)
{
    Device device = whole;
    device.id += fmt::format(".{}", part);
    device.key += fmt::format("/{}of{}", part + 1, parts);
    device.name += fmt::format(" (part {} of {})", part + 1, parts);
    device.address.parts = parts;
    device.address.part = part;
    device.properties["CL_DEVICE_MAX_COMPUTE_UNITS"] = whole.properties.number("CL_DEVICE_MAX_COMPUTE_UNITS") / parts;
    return device;
}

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

} // namespace clscope
