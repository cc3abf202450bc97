// Which built-in experiments play a role, for advice that must name one that a run lacks.
// It is a room of its own, so that code that links no OpenCL can ask.
#pragma once

#include "model/catalogue.h"

namespace clscope {

/// Their ids, in the catalogue's order.
Strings experimentsInRoles(const Strings& roles);
std::string firstInRole(const std::string& role);

} // namespace clscope
