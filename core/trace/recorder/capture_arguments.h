// What a launch was given. OpenCL cannot be asked for that, so the calls that give it are followed.
#pragma once

#include "trace/recorder/call.h"
#include "trace/recorder/capture_folder.h"

namespace clscope::recorder {

/// A buffer, an image or an SVM address.
struct MemoryArgument {
    cl_uint index;
    Word handle;
    bool isSvm;
};

/// Whether the order is for this kernel.
bool isOrdered(Word kernel);
/// After any call that succeeded.
void followForCapture(const Call& call);
/// While the program has yet to set one, a command may wait for whatever the program does next.
bool hasOpenUserEvents();
/// Fills in the folder's head, and saves the program and the arguments' values. `places` gets what is to be read.
CaptureState describeLaunch(const Call& call, CaptureFolder& folder, std::vector<MemoryArgument>& places);

} // namespace clscope::recorder
