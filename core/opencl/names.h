// OpenCL's names for the values of its bit fields and enumerations.
#pragma once

#include "model/text.h"
#include "opencl/api.h"

namespace clscope::cl {

/// The bits set in the answer to a query. Bits without a name are given in hexadecimal.
Strings bitNames(cl_uint query, std::uint64_t bits);
std::string enumName(cl_uint query, std::uint64_t value);

} // namespace clscope::cl
