// PDF, with charts kept as vectors.
#pragma once

#include "analysis/document.h"
#include "ui/charts/figure_scene.h"

namespace clscope {

/// A document with fewer gets no contents.
inline constexpr std::size_t leastSectionsListed = 4;

std::string pdfOf(const Figure& figure);
std::string pdfOf(const Document& document, const Illustrator& illustrate);

} // namespace clscope
