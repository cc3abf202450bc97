// Transfers that seemed needless when they were made, and whether the whole trace bears that out.
#pragma once

#include "trace/flow/data_flow.h"

#include <set>

namespace clscope::trace {

struct Suspects {
    struct One {
        Needless needless;
        bool followsWhole = false; ///< compared in every byte with the very crossing before it
        Index source = none;       ///< the buffer that has the data elsewhere
        Word data = 0;
    };
    /// Of a site's uploads that seemed to repeat.
    struct Comparisons {
        bool misled = false; ///< their data changed where the samples do not look
        Index equal = 0;     ///< in every byte to the very crossing before
        Index different = 0;

        bool areMostlyEqual() const { return equal >= 3 * (different + 1); }
    };

    std::vector<One> found;
    std::vector<Index> neverSeen;                ///< downloads, which nothing later can clear
    std::map<Index, Comparisons> comparisons;    ///< by site
    std::set<std::pair<Index, Index>> restoring; ///< sites that put back what was overwritten, with the memory
    std::set<std::pair<Index, Word>> edited;     ///< sites, with the data whose samples have misled
    std::set<std::pair<Index, Word>> copied; ///< sites, with data that they put in new buffers for those to change it
    std::set<Index> partlyRead;              ///< uploads, or perhaps
};

/// What had become of a memory when the trace ended.
struct Fate {
    Index lastRead; ///< a call; 0 if nothing read it
    bool changesUnseen;
    bool isNeverWritten; ///< after it was filled
};

/// In the order of their calls. `fates` are by memory.
std::vector<Needless> needlessAmong(Suspects suspects, const Trace& trace, const std::vector<Fate>& fates);

} // namespace clscope::trace
