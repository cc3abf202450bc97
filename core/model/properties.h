// The kinds of device property. properties.def lists the properties themselves.
#pragma once

#include "model/device.h"

namespace clscope {

/// How a query's bytes are read, and how its value is shown.
enum class PropertyKind {
    Text,
    Words,
    Flag,
    Number,
    Size,
    Hex,
    Megahertz,
    Nanoseconds,
    Version,
    NamedVersions,
    Uuid,
    Sizes,
    Uints,
    Bits,
    Enum,
    Enums,
    Partitions,
};

} // namespace clscope
