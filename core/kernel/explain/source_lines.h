// From a line of a set-up's whole source, with its includes in place, to the line of the user's own file.
#pragma once

#include "model/kernel_setup.h"

namespace clscope::explain {

struct SourceLine {
    std::string file; ///< empty for the set-up's own
    unsigned number = 0;
    std::string text;

    /// "line 7", or "line 7 of common.h"
    std::string label() const;
};

/// The first stands for no line.
std::vector<SourceLine> sourceLinesOf(const KernelSetup& setup);

} // namespace clscope::explain
