// Saving one launch with all that it was given, and all that it left.
#pragma once

#include "trace/recorder/call.h"

namespace clscope::recorder {

/// Whether the environment asks for one.
bool isCapturing();
/// Follows what a launch cannot be asked for: the kernel's arguments, and what kind of object each handle is.
void followForCapture(const Call& call);
/// Enqueues the launch; and if it is the wanted one, reads before and after it. It waits for none of them.
void launchAndCapture(Call& call);

} // namespace clscope::recorder
