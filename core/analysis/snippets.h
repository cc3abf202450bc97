// For each route, a few lines that take it. They compile as they are, after <CL/cl.h> and <string.h>.
#pragma once

#include "analysis/document.h"

namespace clscope {

/// Empty for a route that this version does not know.
std::string snippetOf(std::string_view role, const std::string& variant);
/// Each under its route's title.
Document snippetsOf(const Run& run, const std::vector<const Series*>& routes);

} // namespace clscope
