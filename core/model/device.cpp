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

bool namesAnApu(std::string_view name)
{
    // LLVM's names for them, which ROCm uses, and Mesa's.
    static const Strings apus{"gfx700",    "gfx703",  "gfx705",   "gfx801",  "gfx810",  "gfx902",    "gfx909",
                              "gfx90c",    "gfx1013", "gfx1033",  "gfx1035", "gfx1036", "gfx1037",   "gfx1103",
                              "gfx1150",   "gfx1151", "gfx1152",  "gfx1153", "kaveri",  "kabini",    "carrizo",
                              "stoney",    "raven",   "raven2",   "renoir",  "vangogh", "rembrandt", "raphael",
                              "mendocino", "phoenix", "phoenix2", "strix",   "krackan1"};
    auto spaced = lowered(name);
    std::ranges::replace_if(
        spaced, [](char c) { return std::string_view("(),:_").find(c) != std::string_view::npos; }, ' ');
    return std::ranges::any_of(words(spaced), [](const std::string& word) { return contains(apus, word); });
}

bool sharesHostMemory(const Properties& properties)
{
    return properties.flag("CL_DEVICE_HOST_UNIFIED_MEMORY") || properties.flag("CL_DEVICE_INTEGRATED_MEMORY_NV") ||
           properties.isCpu() || namesAnApu(properties.text("CL_DEVICE_NAME"));
}

std::string nameForPeople(const Properties& properties)
{
    const auto name = properties.text("CL_DEVICE_NAME");
    const auto board = properties.text("CL_DEVICE_BOARD_NAME_AMD");
    return name.empty() ? "Unnamed device" : board.empty() || board == name ? name : formatted("{} ({})", board, name);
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
