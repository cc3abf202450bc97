// Which uploads come from host memory that a download has filled. It is given the calls in order.
#pragma once

#include "trace/flow/data_flow.h"

namespace clscope::trace {

class FeedbackFinder {
public:
    explicit FeedbackFinder(const Trace& trace) : m_trace(trace), m_filled(trace.processes.size()) {}

    void take(const Call& call);
    std::vector<Feedback> found() { return std::move(m_found); }

private:
    struct Filled {
        Bytes size;
        Index call;
    };

    const Trace& m_trace;
    std::vector<std::map<Word, Filled>> m_filled; ///< by process and address
    std::vector<Feedback> m_found;
};

} // namespace clscope::trace
