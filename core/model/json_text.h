// JSON for a file that needs none of the library, which is slow to compile.
#pragma once

#include <string>

namespace clscope {

std::string jsonQuoted(const std::string& text);

} // namespace clscope
