// When a transfer's data can be hashed: only while it is in place, and the program cannot yet have changed or freed it.
#pragma once

#include "trace/recorder/call.h"

namespace clscope::recorder {

/// Before the driver sees an unmap, after which the memory is gone.
void hashUnmapped(Call& call);
/// After any call that succeeded.
void hashTransferred(Call& call, RecordHead& head);

} // namespace clscope::recorder
