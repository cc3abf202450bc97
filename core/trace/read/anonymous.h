// A copy of a trace that is safe to share. docs/tracing.md lists what remains in it.
#pragma once

#include "model/text.h"

namespace clscope::trace {

/// Saves each trace's copy. They still make one program. Throws InputError and SaveError.
void saveAnonymous(const Strings& traces, const Strings& copies);

} // namespace clscope::trace
