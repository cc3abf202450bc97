// Drivers that admit one thread at a time, as NVIDIA's does.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

/// Whether the call needs such a driver to itself.
bool takesATurn(const Call& call);

/// Fills `turnWaits` for the processes whose calls show that they queued.
void findTurns(Trace& trace);

} // namespace clscope::trace
