// PDF, with charts kept as vectors.
#pragma once

#include "analysis/document.h"

namespace clscope {

std::string pdfOf(const Figure& figure);
std::string pdfOf(const Document& document);

} // namespace clscope
