// Data that is on its way to the host's memory, and whether the host can have seen it.
#pragma once

#include "trace/flow/waits.h"

namespace clscope::trace {

/// As a size: anywhere in the host's memory.
inline constexpr Bytes everywhere = ~Bytes{0};

/// `writes` counts those that the memory on the device has had.
class Arrivals {
public:
    Arrivals(const Trace& trace, const WaitAudit& waits) : m_trace(trace), m_waits(waits) {}

    void expect(const Call& call, Word host, Bytes size, Index writes = 0);
    /// The host may learn of all downloads up to this call. With none, it may do so at any time from now on.
    void mayLook(Index call) { m_lastLook = std::max(m_lastLook, call); }
    /// Whether the host's memory may still have been changing when it was hashed.
    bool isUnsettled(Word host, Bytes size);
    /// The download, if there is one, that this upload takes straight back before the host can have seen it.
    Index downloadReturnedBy(const Command& upload, Index writes) const;

    std::vector<Index> neverSeen; ///< downloads that another has overwritten before any look

private:
    struct Arriving {
        Index call;
        Word host;
        Bytes size;
        bool isUnseen = false; ///< nothing can have looked at it yet
        Index writes = 0;

        bool overlaps(Word from, Bytes length) const;
    };

    const Trace& m_trace;
    const WaitAudit& m_waits;
    std::vector<Arriving> m_arriving;
    Index m_lastLook = 0;
};

} // namespace clscope::trace
