// The files of one captured launch. They are mapped, for the driver writes to them in its own time.
#pragma once

#include "trace/format/capture.h"

#include <span>
#include <string>
#include <vector>

namespace clscope::recorder {

/// Null unless the environment asks for captures.
trace::CaptureOrder* captureOrder();

class CaptureFolder {
public:
    CaptureFolder();

    /// Null if there is no room.
    void* map(const std::string& name, trace::Word size);
    bool save(const std::string& name, std::string_view bytes);
    /// Once the device is done with them.
    void remove();

    trace::CaptureHead* head = nullptr; ///< null if there is no room

private:
    std::string m_path;
    std::vector<std::pair<std::string, std::span<char>>> m_files;
};

} // namespace clscope::recorder
