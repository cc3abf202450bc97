// What the words of a CleanSource say of its kernels' arguments, and of its variables. Names have no scopes here, which
// errs on the safe side.
#pragma once

#include "trace/format/records.h"
#include "trace/recorder/source_tokens.h"

namespace clscope::recorder {

/// What is cast to a pointer that is not const, and whatever is assigned or passed to such a name.
Names castAwayIn(std::string_view source);
/// A bit for each of the kernel's `count` arguments that is const. Several declarations may stand under #if, and it
/// must be so in all.
trace::Word declaredIn(std::string_view source, std::string_view name, std::uint32_t count, const Names& castAway);
/// Whether it may have variables that outlast a launch: at program scope, or static in a function.
bool keepsVariables(std::string_view source);

} // namespace clscope::recorder
