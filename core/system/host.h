// What Linux says about this machine: processor, memory, load and PCIe links.
#pragma once

#include "model/device.h"

namespace clscope {

Host describeHost();
/// The processors that this process may keep busy, by affinity and cgroup quota.
unsigned usableCores();
/// What can still be allocated without swapping or passing a cgroup's limit.
Bytes availableMemory();
/// What this process holds now.
Bytes residentMemory();
std::optional<double> loadAverage();
/// The link and NUMA node of the device at a PCI address such as 0000:3b:00.0, as properties.
Properties pciProperties(const std::string& address, const std::string& devices = "/sys/bus/pci/devices");

} // namespace clscope
