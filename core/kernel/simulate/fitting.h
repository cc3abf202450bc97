// Tries a set-up's guesses, and where the counts speak against them, others.
#pragma once

#include "kernel/counts/counts.h"

namespace clscope::simulate {

/// Returns what it has changed, with why as its one note. It changes nothing unless that clears every doubt.
explain::Counts fitGuesses(explain::Simulation simulation,
                           const std::function<explain::Counts(const explain::Simulation&)>& count);

} // namespace clscope::simulate
