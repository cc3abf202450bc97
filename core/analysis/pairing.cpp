#include "analysis/pairing.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "model/selection.h"

namespace clscope {
namespace {

using Devices = std::vector<Device>;

Devices devicesOf(const Runs& runs)
{
    Devices devices;
    for (const auto& run : runs)
        for (const auto& device : run->devices)
            if (!findBy(devices, identityOf, identityOf(device)))
                devices.push_back(device);
    return devices;
}

DevicePairs namedPairs(const Devices& base, const Devices& current, const Strings& pairs)
{
    return mapped(pairs, [&](const std::string& pair) {
        const auto sides = split(pair, '=');
        if (sides.size() != 2)
            throw InputError(formatted("\"{}\" is not a pair. Write BASE=NEW, such as 0:0=1:0.", oneLine(pair)));
        const auto one = [](const std::string& pattern, const Devices& devices) {
            const auto found = selectDevices({pattern}, devices);
            if (found.size() > 1)
                throw InputError(
                    formatted("\"{}\" matches {}. Give an id.", oneLine(pattern), counted(found.size(), "device")));
            return found.front();
        };
        return std::pair(one(sides[0], base), one(sides[1], current));
    });
}

/// The name without what updates change: Mesa's versions in brackets, and PoCL's own name for its driver.
std::string modelOf(const Device& device)
{
    auto name = device.properties.text("CL_DEVICE_NAME");
    name = lowered(name.empty() ? device.name : name);
    name = name.substr(0, name.find(" ("));
    for (const std::string_view prefix : {"pthread-", "basic-", "cpu-"})
        name.erase(0, name.starts_with(prefix) ? prefix.size() : 0);
    return formatted("{} {}/{}", name, device.address.part, device.address.parts);
}

std::string kindOf(const Device& device)
{
    return formatted("{} {} {}/{}", device.platform, join(device.properties.list("CL_DEVICE_TYPE")),
                     device.address.part, device.address.parts);
}

DevicePairs matched(Devices base, Devices current, DevicePairs pairs)
{
    const auto strike = [&](const std::pair<Device, Device>& pair) {
        std::erase(base, pair.first);
        std::erase(current, pair.second);
    };
    std::ranges::for_each(pairs, strike);
    const auto isWhole = [](const Device& device) { return device.address.parts == 0; };
    const bool alone =
        std::ranges::count_if(base, isWhole) == 1 && std::ranges::count_if(current, isWhole) == 1 && pairs.empty();
    // A driver's or kernel's update may change a name. What else matches must then match only once.
    const auto isOnlyOfItsKind = [&, all = std::array{base, current}](const Device& device) {
        return std::ranges::all_of(
            all, [&](const Devices& side) { return std::ranges::count(side, kindOf(device), kindOf) == 1; });
    };
    using Rule = std::function<bool(const Device&, const Device&)>;
    for (const Rule& alike : std::vector<Rule>{
             [](auto& a, auto& b) { return identityOf(a) == identityOf(b); },
             [](auto& a, auto& b) { return a.key == b.key && a.platform == b.platform; },
             [](auto& a, auto& b) { return a.key == b.key; }, [](auto& a, auto& b) { return a.name == b.name; },
             [](auto& a, auto& b) { return modelOf(a) == modelOf(b) && a.platform == b.platform; },
             [](auto& a, auto& b) { return modelOf(a) == modelOf(b); },
             [&](auto& a, auto& b) { return !a.platform.empty() && kindOf(a) == kindOf(b) && isOnlyOfItsKind(a); },
             [&](auto& a, auto& b) {
                 return alone && a.address.parts == b.address.parts && a.address.part == b.address.part;
             }})
        for (const auto& old : Devices(base))
            if (const auto found =
                    std::ranges::find_if(current, [&](const Device& device) { return alike(old, device); });
                found != current.end())
                strike(pairs.emplace_back(old, *found));
    return pairs;
}

} // namespace

bool isSameModel(const Device& a, const Device& b)
{
    return modelOf(a) == modelOf(b);
}

std::string identityOf(const Device& device)
{
    return device.key + '\n' + device.address.library;
}

bool isSameDevice(const Device& a, const Device& b)
{
    // Without an address or a UUID, the key holds the name, which updates change.
    const bool renamed = a.key.starts_with("name:") && b.key.starts_with("name:") && modelOf(a) == modelOf(b) &&
                         a.address.device == b.address.device;
    return a.host == b.host && a.platform == b.platform && (a.key == b.key || renamed);
}

bool isSameDeviceAndDriver(const Device& a, const Device& b)
{
    return isSameDevice(a, b) && a.address.library == b.address.library;
}

RunPtr narrowedTo(const RunPtr& run, const std::vector<Device>& devices)
{
    Strings wanted;
    for (const auto& device : run->devices)
        if (std::ranges::any_of(devices, [&](const Device& one) { return isSameDeviceAndDriver(one, device); }) ||
            contains(wanted, split(device.id, '.').front()))
            wanted.push_back(device.id);
    if (wanted.empty() || wanted.size() == run->devices.size())
        return wanted.empty() ? nullptr : run;
    auto narrowed = std::make_shared<Run>(run->withoutSeries());
    auto involved = wanted;
    for (const auto& series : run->series)
        if (std::ranges::find_first_of(series.devices, wanted) != series.devices.end()) {
            narrowed->series.push_back(series);
            append(involved, series.devices);
        }
    std::erase_if(narrowed->devices, [&](const Device& device) { return !contains(involved, device.id); });
    return narrowed;
}

DevicePairs pairDevices(const Runs& base, const Runs& current, const Strings& pairs)
{
    return matched(devicesOf(base), devicesOf(current), namedPairs(devicesOf(base), devicesOf(current), pairs));
}

DevicePairs pairWithin(const Runs& runs, const Strings& pairs)
{
    auto devices = devicesOf(runs);
    if (!pairs.empty())
        return namedPairs(devices, devices, pairs);
    if (devices.size() == 2)
        return {{devices[0], devices[1]}};
    Strings libraries;
    std::map<std::string, Devices> byLibrary;
    for (const auto& device : devices) {
        addOnce(libraries, device.address.library);
        byLibrary[device.address.library].push_back(device);
    }
    return libraries.size() == 2 ? matched(byLibrary[libraries[0]], byLibrary[libraries[1]], {}) : DevicePairs();
}

} // namespace clscope
