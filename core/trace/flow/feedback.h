// Which uploads come from host memory that a download or a map has filled. It is given the calls in order.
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

    void upload(const Call& call, const Range& host, const Hashes& hashes);
    std::map<Word, Filled>& filledFor(const Call& call);
    /// Whether the line sends what it sent the last time, and from the same place, whatever was downloaded in between.
    bool resetsAFlag(const Call& call, Word address, const Hashes& hashes);

    const Trace& m_trace;
    std::vector<std::map<Word, Filled>> m_filled;      ///< by process and address
    std::map<Index, std::pair<Word, Word>> m_lastSent; ///< by site
    std::vector<Feedback> m_found;
};

} // namespace clscope::trace
