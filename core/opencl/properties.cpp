#include "opencl/properties.h"

#include "model/formatted.h"
#include "model/properties.h"
#include "opencl/memory_bus.h"
#include "opencl/names.h"
#include "opencl/program.h"
#include "system/host.h"

// NVIDIA's drivers answer these, but the Khronos headers do not name them.
#define CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV 0x4007
#define CL_DEVICE_PCI_BUS_ID_NV 0x4008
#define CL_DEVICE_PCI_SLOT_ID_NV 0x4009
#define CL_DEVICE_PCI_DOMAIN_ID_NV 0x400A

namespace clscope::cl {
namespace {

struct Query {
    bool ofPlatform;
    cl_uint id;
    const char* name;
    PropertyKind kind;
    std::string_view gate;
};

#define GROUP(title)
#define PLATFORM(name, kind, label, gate) {true, name, #name, PropertyKind::kind, gate},
#define DEVICE(name, kind, label, gate) {false, name, #name, PropertyKind::kind, gate},
#define DERIVED(name, kind, label, gate)
constexpr Query queries[]{
#include "model/properties.def"
};

std::string versionText(cl_version version)
{
    return formatted("{}.{}.{}", CL_VERSION_MAJOR(version), CL_VERSION_MINOR(version), CL_VERSION_PATCH(version));
}

std::string uuidText(const std::string& bytes)
{
    std::string text;
    for (std::size_t i = 0; i < bytes.size(); ++i)
        text += formatted("{}{:02x}", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", static_cast<unsigned char>(bytes[i]));
    return text;
}

template <class Item>
Strings enumNames(cl_uint query, const std::string& bytes)
{
    auto values = asList<Item>(bytes);
    std::erase(values, 0);
    return mapped(values, [&](Item value) { return enumName(query, value); });
}

Property decode(const Query& query, const std::string& bytes)
{
    const auto widen = [](std::uint64_t number) { return number; };
    const auto number = as<std::uint64_t>(bytes);
    switch (query.kind) {
    case PropertyKind::Text: return oneLine(trimmed(asText(bytes)));
    case PropertyKind::Words: return words(oneLine(replaced(asText(bytes), ";", " ")));
    case PropertyKind::Flag: return number != 0;
    case PropertyKind::Version: return versionText(as<cl_version>(bytes));
    case PropertyKind::NamedVersions:
        return mapped(asList<cl_name_version>(bytes), [](const cl_name_version& item) {
            return oneLine(asText({item.name, sizeof item.name})) + " " + versionText(item.version);
        });
    case PropertyKind::Uuid: return uuidText(bytes);
    case PropertyKind::Sizes: return mapped(asList<std::size_t>(bytes), widen);
    case PropertyKind::Uints: return mapped(asList<cl_uint>(bytes), widen);
    case PropertyKind::Bits: return bitNames(query.id, number);
    case PropertyKind::Enum: return enumName(query.id, number);
    case PropertyKind::Enums: return enumNames<cl_uint>(query.id, bytes);
    case PropertyKind::Partitions: return enumNames<std::uintptr_t>(query.id, bytes);
    default: return number;
    }
}

template <class Ask>
Property answer(Ask ask)
{
    try {
        return ask();
    } catch (const ClError& error) {
        return PropertyError{errorName(error.code)};
    }
}

/// The ungated queries come first, because they include the version and the extensions.
template <class Ask>
Properties collect(bool ofPlatform, const std::string& prefix, Ask ask)
{
    Properties properties;
    for (const bool gated : {false, true})
        for (const auto& query : queries)
            if (query.ofPlatform == ofPlatform && query.gate.empty() != gated &&
                (!gated ||
                 (query.gate.starts_with("cl_") ? properties.lists(prefix + "EXTENSIONS", query.gate)
                                                : reachesVersion(properties.text(prefix + "VERSION"), query.gate))))
                properties[query.name] = answer([&] { return decode(query, ask(query.id)); });
    return properties;
}

/// Domain, bus, device and function, from whichever extension tells them.
std::vector<std::uint64_t> pciLocation(const Properties& properties)
{
    const auto list = [&](const char* name) {
        const auto found = properties.find(name);
        const auto* numbers =
            found == properties.end() ? nullptr : std::get_if<std::vector<std::uint64_t>>(&found->second);
        return numbers ? *numbers : std::vector<std::uint64_t>();
    };
    auto location = list("CL_DEVICE_PCI_BUS_INFO_KHR");
    // AMD's own query lacks the domain.
    if (const auto topology = list("CL_DEVICE_TOPOLOGY_AMD"); topology.size() == 6 && topology[0] == 1)
        return {location.size() == 4 ? location[0] : 0, (topology[5] >> 8) & 0xff, (topology[5] >> 16) & 0xff,
                topology[5] >> 24};
    if (location.size() == 4)
        return location;
    const auto slot = properties.number("CL_DEVICE_PCI_SLOT_ID_NV");
    if (const auto bus = properties.number("CL_DEVICE_PCI_BUS_ID_NV"))
        return {properties.number("CL_DEVICE_PCI_DOMAIN_ID_NV"), bus, slot >> 3, slot & 7};
    return {};
}

Strings imageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type)
{
    cl_uint count = 0;
    CL_CALL(clGetSupportedImageFormats, context, flags, type, 0, nullptr, &count);
    std::vector<cl_image_format> formats(count);
    if (count)
        CL_CALL(clGetSupportedImageFormats, context, flags, type, count, formats.data(), nullptr);
    return mapped(formats, [](const cl_image_format& format) {
        return enumName(CL_IMAGE_FORMAT, format.image_channel_order) + "/" +
               enumName(CL_IMAGE_FORMAT, format.image_channel_data_type);
    });
}

} // namespace

bool reachesVersion(const std::string& versionText, std::string_view wanted)
{
    const auto parts = words(versionText);
    return parts.size() >= 2 && parts[1] >= wanted;
}

Properties platformProperties(cl_platform_id platform)
{
    return collect(true, "CL_PLATFORM_", [&](cl_uint id) { return CL_INFO(clGetPlatformInfo, platform, id); });
}

Properties deviceProperties(cl_device_id device)
{
    auto properties = collect(false, "CL_DEVICE_", [&](cl_uint id) { return CL_INFO(clGetDeviceInfo, device, id); });
    if (const auto at = pciLocation(properties); !at.empty())
        properties.merge(pciProperties(formatted("{:04x}:{:02x}:{:02x}.{:x}", at[0], at[1], at[2], at[3])));
    properties.merge(memoryBus(properties));
    return properties;
}

Properties contextProperties(cl_device_id device, const Properties& known)
{
    Context owned;
    const auto context = [&] {
        if (!owned)
            owned.reset(CL_MAKE(clCreateContext, nullptr, 1, &device, nullptr, nullptr));
        return owned.get();
    };
    Properties properties;
    const auto formats = [&](const char* name, cl_mem_flags flags, cl_mem_object_type type) {
        if (known.flag("CL_DEVICE_IMAGE_SUPPORT"))
            properties[name] = answer([&] { return imageFormats(context(), flags, type); });
    };
    formats("IMAGE2D_READ_FORMATS", CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D);
    formats("IMAGE2D_WRITE_FORMATS", CL_MEM_WRITE_ONLY, CL_MEM_OBJECT_IMAGE2D);
    formats("IMAGE3D_READ_FORMATS", CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE3D);
    if (known.flag("CL_DEVICE_COMPILER_AVAILABLE"))
        properties["CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"] = answer([&] {
            const auto program = buildSource(context(), "kernel void one(global int* p) { *p = 1; }", "");
            return Kernel(program.get(), "one").info(device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
        });
    return properties;
}

} // namespace clscope::cl
