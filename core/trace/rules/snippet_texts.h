// The code of the remedies that need no more than their pattern, in each language.
#pragma once

#include "trace/rules/rule.h"

namespace clscope::trace {

/// By Language.
using Snippet = std::array<const char*, 3>;

/// Null where C's serves another language too.
Snippet plainSnippetOf(Pattern pattern);
/// Where one flag, buffer, kernel or program would not do.
Snippet snippetForSeveral(Pattern pattern);
/// For programs that are compiled again and again, to be linked.
Snippet snippetForCompiledParts();
// For images, and for SVM or USM, that are made and released in a loop.
Snippet snippetForImages();
Snippet snippetForAllocations();
// For frames on three queues: whole, or only their transfers.
Snippet snippetForLanes();
Snippet snippetForStagedLanes();

} // namespace clscope::trace
