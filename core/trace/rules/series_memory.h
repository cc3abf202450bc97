// The memory that a series of launches uses, and whether a further launch depends on them through it.
#pragma once

#include "trace/read/trace.h"

#include <map>

namespace clscope::trace {

class SeriesMemory {
public:
    void add(const Binding& launch);
    void clear() { m_memories.clear(); }

    /// Whether it reaches the series' data from another origin, so that equal indices are not equal elements. Data that
    /// nothing writes does not count, here or below.
    bool isShifted(const Binding& launch) const;
    /// Whether it reaches that data through another of its buffer arguments than the series did.
    bool changesRoles(const Binding& launch) const;
    bool mayWrite(const Range& range) const;

private:
    struct Use {
        Range range;
        std::size_t place; ///< among its launch's buffers
        bool writes;
    };
    struct Uses {
        std::map<std::pair<Bytes, Bytes>, Use> byExtent; ///< offset and size
        Bytes largest = 0;
        bool anyWrites = false;
    };

    template <class Predicate>
    bool anyConflict(const Range& range, bool writes, Predicate holds) const;

    std::map<Index, Uses> m_memories;
};

} // namespace clscope::trace
