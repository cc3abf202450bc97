// Decides which device of the new results stands for which of the old.
#pragma once

#include "model/run.h"

namespace clscope {

/// The same for a device in any run, and different for two drivers of one device.
std::string identityOf(const Device& device);

/// Whether they are one device of one host, on drivers that differ at most in their version.
bool isSameDevice(const Device& a, const Device& b);
/// The same, by the same library.
bool isSameDeviceAndDriver(const Device& a, const Device& b);
/// By name, less what updates change in that.
bool isSameModel(const Device& a, const Device& b);
/// The run with only the curves that involve these devices or their parts. Null if it has none of them.
RunPtr narrowedTo(const RunPtr& run, const std::vector<Device>& devices);

using DevicePairs = std::vector<std::pair<Device, Device>>;

/// By the given pairs, then by key, then by model; and two that are each alone, with each other. Throws InputError.
DevicePairs pairDevices(const Runs& base, const Runs& current, const Strings& pairs);
/// Within runs: the given pairs, or the two devices, or the devices of the two drivers.
DevicePairs pairWithin(const Runs& runs, const Strings& pairs);

} // namespace clscope
