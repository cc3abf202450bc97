// Turning the launch that the recorder has saved into a kernel's set-up.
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
    /// Once the program has ended. Returns what became of it, for the user.
    std::string finish() const;

private:
    trace::WantedLaunch m_wanted;
    std::filesystem::path m_folder;
    std::filesystem::path m_raw;
};

} // namespace clscope::trace::start
