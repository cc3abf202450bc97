// What a kernel's source tells of its effects: which arguments it cannot write through, and what else it does.
#pragma once

#include "trace/recorder/loader.h"

namespace clscope::recorder {

struct KernelTraits {
    /// A bit for each. Most drivers tell only if the program asked for that when it built. Then the kernel's
    /// declaration is read, and one that the preprocessor has a hand in gives no bits. An argument that is seen to
    /// be only read counts too.
    Word constArguments = 0;
    Word flags = 0; ///< those of its note
};

KernelTraits traitsOf(cl_kernel kernel, cl_program program, const std::string& name);
/// When a handle comes to mean another program, which was built with this log.
void forgetTraits(Word program, std::string_view log);

} // namespace clscope::recorder
