// What the kernels of a CleanSource do, by the words of their bodies and of the functions and macros that they use.
#pragma once

#include "trace/recorder/source_tokens.h"

namespace clscope::recorder {

/// The functions and macros that call printf, or that use such a function or macro. "" stands for every kernel, where
/// such a macro may make kernels.
Names kernelsThatPrint(std::string_view source);
/// The same for those whose work-items may touch each other's data: by barriers, atomics or images, by more than
/// one index, or by an id with a number added.
Names kernelsThatCooperate(std::string_view source);
/// The same for those that write an array and read it by another index, as a sort's or a wavefront's steps do.
Names kernelsThatFeedThemselves(std::string_view source);
/// The same for those that write an array and read it by any index, as a running total does.
Names kernelsThatUpdate(std::string_view source);

} // namespace clscope::recorder
