// Getting the recorder into a program, and why that may have failed.
#pragma once

#include <map>
#include <string>

namespace clscope::trace::start {

/// The variables that have the program load our libOpenCL.so.1, whether it links it or opens it. Throws LaunchError.
std::map<std::string, std::string> injectionFor(const std::string& program, const std::string& tracePath);
/// libOpenCL.so.1 as the dynamic linker's cache has it; empty if it has none.
std::string cachedLoader();
/// `loads` is the number of processes that loaded the recorder.
std::string whyNothingWasRecorded(const std::string& program, unsigned loads);

} // namespace clscope::trace::start
