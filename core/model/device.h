// Hosts, drivers and devices, as discovery describes them.
#pragma once

#include "model/text.h"
#include "model/units.h"

#include <map>
#include <optional>
#include <variant>

namespace clscope {

/// A query that the driver refused.
struct PropertyError {
    std::string error;
    bool operator==(const PropertyError&) const = default;
};

/// Bit fields and enumerations are lists of their OpenCL names.
using Property = std::variant<PropertyError, bool, std::uint64_t, std::string, Strings, std::vector<std::uint64_t>>;

/// Keyed by OpenCL name. A missing or failed property reads as zero or empty.
struct Properties : std::map<std::string, Property, std::less<>> {
    std::uint64_t number(std::string_view name) const;
    bool flag(std::string_view name) const;
    std::string text(std::string_view name) const;
    Strings list(std::string_view name) const;
    bool isCpu() const { return lists("CL_DEVICE_TYPE", "CL_DEVICE_TYPE_CPU"); }
    bool lists(std::string_view name, std::string_view item) const;
};

/// How an engine finds a device again.
struct DeviceAddress {
    std::string library;
    unsigned platform = 0; ///< among the library's platforms
    unsigned device = 0;
    unsigned parts = 0; ///< for a sub-device, how many the device is split into
    unsigned part = 0;
    auto operator<=>(const DeviceAddress&) const = default;
};

struct Device {
    std::string id;  ///< PLATFORM:DEVICE, valid within one run
    std::string key; ///< the same from run to run
    std::string host;
    std::string name;
    std::string platform;
    std::string driver; ///< its version
    DeviceAddress address;
    Properties properties;
    bool operator==(const Device&) const = default;
};

/// Whether the name is that of one of AMD's processors with graphics, whose drivers may deny that they share memory.
bool namesAnApu(std::string_view name);
/// A CPU, or an integrated GPU.
bool sharesHostMemory(const Properties& properties);
/// The product's name, with the driver's code for it where that is all that CL_DEVICE_NAME has.
std::string nameForPeople(const Properties& properties);

/// One of `parts` equal sub-devices.
Device subDevice(const Device& whole, unsigned part, unsigned parts);

struct Platform {
    unsigned number = 0;
    std::string name;
    Properties properties;
    std::vector<Device> devices;
};

struct Driver {
    std::string file; ///< the .icd file or library that names it
    std::string library;
    std::string problem; ///< why it offers no device
    std::vector<Platform> platforms;
    std::string loadedFrom; ///< the library's real path
};

struct Host {
    std::string name;
    std::string system;
    std::string processor;
    unsigned cores = 0;
    std::string affinity; ///< the processors that the engine may use
    Bytes memory = 0;
    std::optional<double> load; ///< the one-minute load average as the run began
    bool operator==(const Host&) const = default;
};

} // namespace clscope
