// A copy on the host sweeps the driver's code and tables out of its core's cache. Allocating and freeing a card's
// memory then take several times as long, and an edit that spares the copy spares that too.
#pragma once

#include "trace/replay/overheads.h"

namespace clscope::trace {

class Alterations;

/// A call that sweeps the cache, or suffers from that. Times are nanoseconds.
struct CacheUse {
    enum class Kind : std::uint8_t { Allocation, Release, Copy };

    Index call;
    Kind kind;
    float warm = 0;     ///< what it takes with all in the cache
    float coldness = 0; ///< the share of the cache that was swept since its thread's last of the kind
    float lost = 0;     ///< what its line usually takes longer when the cache is that cold
};

/// Or gave one back. Carving a buffer out of a card's page is far quicker than the `seconds` that a whole one takes.
inline bool tookAPage(const Call& call, double seconds)
{
    return 2 * inSeconds(call.span().length()) >= seconds;
}

/// By call. None if nothing suffers, or nothing sweeps. `costs` are by device.
std::vector<CacheUse> cacheUsesOf(const Trace& trace, const std::vector<LaunchCosts>& costs);

/// What each call no longer loses to a cold cache, in one replay.
class Warming {
public:
    /// Within `untraced`, the recorder's hashing sweeps nothing.
    Warming(const Trace& trace, const std::vector<CacheUse>& uses, const Span& untraced,
            const Alterations& alterations);

    /// What becomes of the time that this call took to allocate or free.
    double of(Index call, double length) const { return m_warmed.empty() ? length : warmed(call, length); }

private:
    struct Warmed {
        const CacheUse* use;
        double share; ///< of its loss, which it is spared
    };

    double warmed(Index call, double length) const;

    std::vector<Warmed> m_warmed; ///< by call
};

} // namespace clscope::trace
