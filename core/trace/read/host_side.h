// What a trace knows of the host apart from its calls: samples, marked ranges, and the files that it was read from.
#pragma once

#include "trace/format/records.h"
#include "trace/read/span.h"

#include <optional>

namespace clscope::trace {

struct Sample {
    Time time;
    Time length; ///< that it stands for
    Index stack;
    Index thread; ///< among the sampled ones
    HostState state;
    bool deviceIdle; ///< no command of its file's was running
};

struct SampledThread {
    std::uint32_t pid;
    std::uint32_t tid;
    Index part;
    Index traced = none; ///< among the trace's threads, if it called OpenCL
};

struct MarkedRange {
    Span span;
    Index name; ///< among the trace's names of ranges
    Index thread;
};

/// One file's share of a trace.
struct Part {
    std::string file;
    std::string host;
    std::optional<std::uint64_t> rank;
    Span span{0, 0};
    Time waking = 0; ///< from one thread's signal until another runs; 0 if it was not measured
    Time sampledWaking = 0;
    Word otherWork = 0; ///< the percentage of the processors that other programs took

    /// "rank 2", or its file's name.
    std::string name() const;
};

} // namespace clscope::trace
