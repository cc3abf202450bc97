#include "model/device.h"

#include "model/formatted.h"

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
    device.id += formatted(".{}", part);
    device.key += formatted("/{}of{}", part + 1, parts);
    device.name += formatted(" (part {} of {})", part + 1, parts);
    device.address.parts = parts;
    device.address.part = part;
    device.properties["CL_DEVICE_MAX_COMPUTE_UNITS"] = whole.properties.number("CL_DEVICE_MAX_COMPUTE_UNITS") / parts;
    return device;
}

} // namespace clscope
