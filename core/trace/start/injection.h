// Getting the recorder into a program, and why that may have failed.
#pragma once

#include "model/text.h"

#include <map>
#include <string>

namespace clscope::trace::start {

struct Injection {
    std::map<std::string, std::string> variables; ///< for the program's environment
    Strings untraced;                             ///< functions that it is linked to, and the recorder lacks
    std::string obstacle;                         ///< why it must run without the recorder
};

/// Unpacks the recorder. Throws LaunchError.
Injection injectionFor(const std::string& program, const std::string& tracePath);
/// libOpenCL.so.1 as the dynamic linker's cache has it; or empty.
std::string cachedLoader();
/// `loads` is the number of processes that loaded the recorder.
std::string whyNothingWasRecorded(const std::string& program, unsigned loads);

} // namespace clscope::trace::start
