// Which built-in experiments play a role, for advice that must name one that a run lacks.
// It is a room of its own, so that code that links no OpenCL can ask.
#pragma once

#include "model/catalogue.h"

namespace clscope {

/// Their ids, in the catalogue's order.
Strings experimentsInRoles(const Strings& roles);
std::string firstInRole(const std::string& role);

/// What bounds a figure.
enum class Bound { Link, Memory, Arithmetic, None };

/// One of the figures that together give a device's whole picture.
struct Vital {
    const char* title;
    const char* experiment;
    const char* variant; ///< null for the best
    Bound bound;
};

const std::vector<Vital>& vitals();

} // namespace clscope
