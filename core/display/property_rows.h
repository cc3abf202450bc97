// Device properties for people: grouped, labelled and decoded.
#pragma once

#include "model/properties.h"

namespace clscope {

struct PropertyRow {
    std::string group;
    std::string label;
    std::string name; ///< OpenCL's
    Strings values;   ///< one per device; empty where a device lacks the property
    bool failed = false;

    bool differs() const;
};

/// The properties that any of the devices has, in the table's order, then those that the table lacks.
std::vector<PropertyRow> propertyRows(const std::vector<Device>& devices);

} // namespace clscope
