// PDF, with charts kept as vectors.
#pragma once

#include "analysis/document.h"
#include "ui/charts/figure_scene.h"

namespace clscope {

std::string pdfOf(const Figure& figure);
std::string pdfOf(const Document& document, const Illustrator& illustrate);

} // namespace clscope
