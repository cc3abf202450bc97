// Phases, marked ranges and samples as rows of named stretches, for timelines.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

struct Band {
    Span span;
    Index label;
    Index stack = 0; ///< a sample's
    std::optional<HostState> state;
};

struct BandRow {
    std::string name; ///< empty for the ranges that lie within those of the row before
    std::uint32_t pid = 0;
    std::vector<Band> bands; ///< they do not overlap
};

struct Bands {
    Strings labels;
    std::vector<BandRow> rows;
};

/// Samples within OpenCL and of drivers' threads are left out, for calls and commands show those.
Bands bandsOf(const Trace& trace);

} // namespace clscope::trace
