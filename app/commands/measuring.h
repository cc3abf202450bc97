// Carrying a run out in the terminal, with progress on standard error.
#pragma once

#include "commands/command.h"

namespace clscope {

struct Measured {
    RunPtr run;
    bool inHistory;
};

/// Ctrl-C stops it, and keeps what was measured.
Measured carryOut(Run planned, Discovery& discovery, RunPtr base = {});

} // namespace clscope
