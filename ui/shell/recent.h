// The files that were opened or saved lately.
#pragma once

#include "model/text.h"

namespace clscope {

void rememberFile(const std::string& path);
/// Newest first, and only those that still exist.
Strings recentFiles();

} // namespace clscope
