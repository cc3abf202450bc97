// Which of a kernel's arguments it cannot write through.
#pragma once

#include "trace/recorder/loader.h"

namespace clscope::recorder {

/// A bit for each. Most drivers tell only if the program asked for that when it built. Then the kernel's declaration
/// is read, and one that the preprocessor has a hand in gives no bits.
Word constArguments(cl_kernel kernel, cl_program program, const std::string& name);
/// When a handle comes to mean another program.
void forgetDeclarations(Word program);

} // namespace clscope::recorder
