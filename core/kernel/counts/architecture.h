// How a kind of device runs work-items together. These are facts from its maker's documents, and never rates.
#pragma once

#include "model/device.h"

namespace clscope::explain {

struct Architecture {
    std::string vendor;
    bool isCpu = false;
    bool isTried = true; ///< its counts have been held against real hardware
    unsigned lanes = 32;
    Bytes sector = 32; ///< the least that moves between caches
    Bytes line = 128;
    unsigned banks = 32; ///< of local memory, each four bytes wide
    // What one compute unit holds at most.
    double items = 2048;
    double groups = 32;
    double registers = 65536; ///< of four bytes
    double localMemory = 100 * KiB;
    double firstCache = 128 * KiB;
    /// How many independent multiply-adds a unit could issue while it waits for one.
    double dependentSlots = 16;
    Strings macros; ///< NAME=VALUE, as its compilers define them
};

/// "nvidia", "amd" or "intel", in any case. Throws InputError.
Architecture architectureOf(std::string_view vendor);
Architecture architectureOf(const Properties& device);

} // namespace clscope::explain
