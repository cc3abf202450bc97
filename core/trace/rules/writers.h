// The commands that have written each memory so far, and whether a download of it can move ahead.
#pragma once

#include "trace/rules/rule.h"

namespace clscope::trace {

class Writers {
public:
    explicit Writers(const Facts& facts) : m_facts(facts), m_memories(facts.trace.memories.size()) {}

    void add(const Command& command, const Footprint& footprint);
    /// Whether a download's data may not be there yet at the first of those before it, where one for them all would
    /// stand. Its own wait list can move there, but not a barrier or a wait of the host's. All three are calls.
    bool mayComeLater(Index first, Index last, Index download) const;

private:
    struct OfMemory {
        Index queue = none; ///< the last one's
        bool areOnSeveral = false;
        Time end = 0;
    };

    /// For anything but the downloads of this queue.
    bool waitsForOtherWork(Index call, Index queue) const;

    const Facts& m_facts;
    std::vector<OfMemory> m_memories;
};

} // namespace clscope::trace
