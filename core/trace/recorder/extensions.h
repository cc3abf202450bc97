// Functions that the program fetches by name, and callbacks that it hands to the driver.
#pragma once

#include "trace/recorder/call.h"

namespace clscope::recorder {

/// Hands out our wrapper for a function in the table, and notes any other as not traced.
void findExtension(Call& call);
/// Has the callback called from here. Its last call may be a jump, which would otherwise seem to be the driver's.
void wrapCallback(Call& call);

} // namespace clscope::recorder
