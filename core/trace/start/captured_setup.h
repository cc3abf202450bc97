// Turning a launch that the recorder has saved into a kernel's set-up.
#pragma once

#include "model/kernel_setup.h"
#include "trace/format/capture.h"

#include <filesystem>

namespace clscope::trace::start {

/// Moves its files from `raw` to `folder`. Throws InputError with why it cannot be replayed, or SaveError.
KernelSetup setupOf(const CaptureHead& head, const std::filesystem::path& raw, const std::filesystem::path& folder);

} // namespace clscope::trace::start
