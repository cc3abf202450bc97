// Before the window opens, only as much is recorded as it takes to know the program's objects.
#pragma once

#include "trace/recorder/call.h"

namespace clscope::recorder {

bool isRecordedEarly(const FunctionInfo& info);
/// Arguments are set too often to record, so only the last of each is remembered.
void followEarly(const Call& call);
/// Records those that were remembered, as calls just before the window.
void recordEarlyArguments(Thread& thread);

} // namespace clscope::recorder
