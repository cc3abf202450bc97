// What the words of a CleanSource say of its kernels. Names have no scopes here, which errs on the safe side.
#pragma once

#include "trace/format/records.h"

#include <set>
#include <string>
#include <string_view>

namespace clscope::recorder {

using Names = std::set<std::string, std::less<>>;

/// What is cast to a pointer that is not const, and whatever is assigned or passed to such a name.
Names castAwayIn(std::string_view source);
/// A bit for each of the kernel's `count` arguments that is const. Several declarations may stand under #if, and it
/// must be so in all.
trace::Word declaredIn(std::string_view source, std::string_view name, std::uint32_t count, const Names& castAway);
/// The functions and macros that have a word which begins like one of these, or that use such a function or macro.
/// "" stands for every kernel, where such a macro may make kernels.
Names kernelsUsing(std::string_view source, std::initializer_list<std::string_view> beginnings);
/// The same for those whose work-items may touch each other's data: by barriers, atomics or images, or by more than
/// one index.
Names kernelsThatCooperate(std::string_view source);
/// Whether it may have variables that outlast a launch: at program scope, or static in a function.
bool keepsVariables(std::string_view source);

} // namespace clscope::recorder
