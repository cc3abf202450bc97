#include "display/property_rows.h"

#include "model/formatted.h"
#include "model/protocol.h"

namespace clscope {
namespace {

struct Entry {
    std::string group;
    std::string name;
    PropertyKind kind;
    std::string label;
};

std::vector<Entry> table()
{
    std::vector<Entry> entries;
    const char* group = "";
#define GROUP(title) group = title;
#define PLATFORM(name, kind, label, gate) entries.push_back({group, #name, PropertyKind::kind, label});
#define DEVICE PLATFORM
#define DERIVED PLATFORM
#include "model/properties.def"
    return entries;
}

std::string numberText(PropertyKind kind, std::uint64_t number)
{
    switch (kind) {
    case PropertyKind::Size:
        return number < KiB ? formatBytes(number) : formatted("{} ({} bytes)", formatBytes(number), number);
    case PropertyKind::Hex: return formatted("{:#x}", number);
    case PropertyKind::Megahertz: return formatted("{} MHz", number);
    case PropertyKind::Nanoseconds: return formatted("{} ns", number);
    default: return std::to_string(number);
    }
}

std::string textOf(PropertyKind kind, const Property& property)
{
    const auto text = std::visit(
        Overloaded{[](const PropertyError& failure) { return "query failed: " + failure.error; },
                   [](bool flag) { return std::string(flag ? "yes" : "no"); },
                   [&](std::uint64_t number) { return numberText(kind, number); },
                   [](const std::string& value) { return value; }, [](const Strings& list) { return join(list); },
                   [&](const std::vector<std::uint64_t>& list) { return formatted("{}", fmt::join(list, ", ")); }},
        property);
    return text.empty() ? "none" : oneLine(text);
}

} // namespace

bool PropertyRow::differs() const
{
    return std::ranges::adjacent_find(values, std::not_equal_to()) != values.end();
}

std::vector<PropertyRow> propertyRows(const std::vector<Device>& devices)
{
    auto entries = table();
    std::ranges::stable_partition(entries, [](const Entry& entry) { return entry.group != "Platform"; });
    for (const auto& device : devices)
        for (const auto& [name, value] : device.properties)
            if (!findBy(entries, &Entry::name, name))
                entries.push_back({"Other", name, PropertyKind::Text, oneLine(name)});

    std::vector<PropertyRow> rows;
    for (const auto& entry : entries) {
        PropertyRow row{entry.group, entry.label, oneLine(entry.name)};
        for (const auto& device : devices) {
            const auto found = device.properties.find(entry.name);
            const bool has = found != device.properties.end();
            row.values.push_back(has ? textOf(entry.kind, found->second) : "");
            row.failed |= has && std::holds_alternative<PropertyError>(found->second);
        }
        if (!join(row.values, "").empty())
            rows.push_back(std::move(row));
    }
    return rows;
}

} // namespace clscope
