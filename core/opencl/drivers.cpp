#include "opencl/drivers.h"

#include "model/formatted.h"
#include "opencl/properties.h"
#include "system/files.h"
#include "system/host.h"

#include <dlfcn.h>
#include <filesystem>
#include <link.h>

namespace clscope::cl {
namespace {

/// Lists the results of a function that takes (capacity, items, count).
template <class Item, class List>
std::vector<Item> enumerate(List list, const char* call, cl_int none)
{
    cl_uint count = 0;
    const cl_int status = list(0, nullptr, &count);
    if (status == none || (status == CL_SUCCESS && count == 0))
        return {};
    check(status, call);
    std::vector<Item> items(count);
    check(list(count, items.data(), nullptr), call);
    return items;
}

/// Asks the library itself, because the loader hides both why a driver failed and which platform is whose.
std::vector<cl_platform_id> platformsOf(const std::string& library, std::string& loadedFrom)
{
    void* handle = ::dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (!handle)
        throw std::runtime_error(formatted("cannot be loaded: {}", ::dlerror()));
    std::error_code unknown;
    if (const link_map* map = nullptr; ::dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0)
        loadedFrom = std::filesystem::canonical(map->l_name, unknown);
    const auto lookUp = reinterpret_cast<void* (*)(const char*)>(::dlsym(handle, "clGetExtensionFunctionAddress"));
    const auto list = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(lookUp ? lookUp("clIcdGetPlatformIDsKHR") : nullptr);
    if (!list)
        throw std::runtime_error("is not an OpenCL driver");
    return enumerate<cl_platform_id>(list, "clIcdGetPlatformIDsKHR", CL_PLATFORM_NOT_FOUND_KHR);
}

std::vector<cl_platform_id> startLoader(const Strings& libraries)
{
    const TemporaryFolder vendors;
    for (std::size_t i = 0; i < libraries.size(); ++i)
        saveFile(formatted("{}/{}.icd", vendors.path(), i), libraries[i] + '\n');
    ::setenv("OCL_ICD_VENDORS", (vendors.path() + '/').c_str(), 1);
    ::unsetenv("OCL_ICD_FILENAMES");
    return enumerate<cl_platform_id>(clGetPlatformIDs, "clGetPlatformIDs", CL_PLATFORM_NOT_FOUND_KHR);
}

std::string keyOf(const Device& device, const std::vector<Device>& earlier)
{
    const auto uuid = device.properties.text("CL_DEVICE_UUID_KHR");
    const auto pci = device.properties.text("PCI_ADDRESS");
    for (const auto& key :
         {uuid.find_first_not_of("0-") == std::string::npos ? "" : "uuid:" + uuid, pci.empty() ? "" : "pci:" + pci})
        if (!key.empty() && !findBy(earlier, &Device::key, key))
            return key;
    return formatted("name:{}#{}", device.name, std::ranges::count(earlier, device.name, &Device::name));
}

} // namespace

Drivers::Drivers(const Strings& libraries, bool details)
{
    const auto loaded = startLoader(libraries);
    for (const auto& library : libraries) {
        auto& driver = m_drivers.emplace_back(Driver{.library = library});
        try {
            DeviceAddress address{.library = library};
            for (auto* platform : platformsOf(library, driver.loadedFrom)) {
                if (!contains(loaded, platform))
                    throw std::runtime_error("was refused by the ICD loader");
                driver.platforms.push_back(describe(platform, address, details));
                ++address.platform;
            }
            if (std::ranges::all_of(driver.platforms, [](const Platform& one) { return one.devices.empty(); }))
                driver.problem = "finds no device";
        } catch (const std::runtime_error& error) {
            driver.problem = oneLine(error.what());
        }
    }
}

Platform Drivers::describe(cl_platform_id handle, DeviceAddress address, bool details)
{
    Platform platform{.properties = platformProperties(handle)};
    platform.name = platform.properties.text("CL_PLATFORM_NAME");
    const auto list = [&](auto... rest) { return clGetDeviceIDs(handle, CL_DEVICE_TYPE_ALL, rest...); };
    for (auto* id : enumerate<cl_device_id>(list, "clGetDeviceIDs", CL_DEVICE_NOT_FOUND)) {
        Device device{.host = describeHost().name,
                      .platform = platform.name,
                      .address = address,
                      .properties = deviceProperties(id)};
        if (details)
            device.properties.merge(contextProperties(id, device.properties));
        device.properties.insert(platform.properties.begin(), platform.properties.end());
        device.name = nameForPeople(device.properties);
        device.driver = device.properties.text("CL_DRIVER_VERSION");
        device.key = keyOf(device, platform.devices);
        platform.devices.push_back(std::move(device));
        m_devices[address] = id;
        ++address.device;
    }
    return platform;
}

cl_device_id Drivers::find(const DeviceAddress& address)
{
    if (address.parts && !m_devices.contains(address)) {
        auto* whole = find({address.library, address.platform, address.device});
        const auto units = as<cl_uint>(CL_INFO(clGetDeviceInfo, whole, CL_DEVICE_MAX_COMPUTE_UNITS));
        const cl_device_partition_property equally[]{CL_DEVICE_PARTITION_EQUALLY, units / address.parts, 0};
        const auto list = [&](auto... rest) { return clCreateSubDevices(whole, equally, rest...); };
        auto part = address;
        part.part = 0;
        for (auto* id : enumerate<cl_device_id>(list, "clCreateSubDevices", CL_DEVICE_NOT_FOUND)) {
            m_parts.emplace_back(id);
            m_devices[part] = id;
            ++part.part;
        }
    }
    const auto found = m_devices.find(address);
    check(found == m_devices.end() ? CL_DEVICE_NOT_FOUND : CL_SUCCESS, "clGetDeviceIDs");
    return found->second;
}

} // namespace clscope::cl
