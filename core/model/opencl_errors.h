// OpenCL's error codes by name.
#pragma once

#include <string>

namespace clscope {

std::string errorCodeName(int code);

} // namespace clscope
