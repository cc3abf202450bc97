// Ordering captures from the recorder, and choosing among those that it has left.
#pragma once

#include "trace/request/request.h"

#include <filesystem>

namespace clscope::trace::start {

class Capture {
public:
    /// Makes the folder that the recorder will fill. Throws InputError or SaveError.
    explicit Capture(const trace::Request& request);
    ~Capture();
    Capture(const Capture&) = delete;
    Capture& operator=(const Capture&) = delete;

    std::string recordersFolder() const { return m_raw; }
    /// Once the program has ended. `modules` are the paths of those that called OpenCL.
    std::vector<CapturedKernel> finish(const std::string& traceFile, const Strings& modules) const;

private:
    CapturedKernel finishKernel(const std::string& kernel, const Strings& modules) const;

    trace::WantedLaunch m_wanted; ///< no name stands for each kernel that matters
    std::filesystem::path m_folder;
    std::filesystem::path m_raw;
};

} // namespace clscope::trace::start
