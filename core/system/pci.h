// What Linux says about the cards on the PCI bus, and about NUMA nodes. pciProperties, of host.h, is here too.
#pragma once

#include "model/device.h"

namespace clscope {

/// For each GPU that is present, what to install or set so that OpenCL finds it. `root` holds sys and dev.
Strings adviceForGpus(const std::string& root = "/");

struct NumaNode {
    unsigned number;
    std::vector<unsigned> processors;
};

/// Those with a processor that this thread may use.
std::vector<NumaNode> numaNodes(const std::string& folder = "/sys/devices/system/node");

} // namespace clscope
