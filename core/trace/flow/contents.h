// What each range of device memory is known to hold, and whether anything has read it. It is given the calls in order.
#pragma once

#include "trace/flow/arrivals.h"
#include "trace/flow/suspects.h"

#include <unordered_map>

namespace clscope::trace {

class Contents {
public:
    Contents(const Trace& trace, const WaitAudit& waits);

    void take(const Call& call);
    std::vector<Needless> finish();
    std::vector<Index> unsettled() { return std::move(m_unsettled); }

private:
    /// Data that crossed the link, as it lies on the device.
    struct Version {
        Bytes size;
        Hashes hashes;     ///< the whole one is the last that was taken
        bool lastWasWhole; ///< when it last crossed
        bool downloaded;
        Index call;
        Word host;
        bool isPlain;             ///< its hashes are of all of its range, and do not depend on a shape
        Index overwritten = none; ///< by this call, or perhaps
    };
    struct Unread {
        Bytes size;
        Index call;
        bool isPart = false; ///< the rest of that upload has been overwritten, or lies apart
    };
    struct Fetched : Version {
        Range range;
        Index writes;
    };
    struct State {
        std::map<Bytes, Version> versions; ///< by offset
        std::map<Bytes, Unread> unread;
        std::map<std::pair<Bytes, Index>, Word> lastSent; ///< by offset and site
        Index allOverwritten = 0;                         ///< versions from before this call may be gone
        Index writes = 0;
        Index lastWrite = 0; ///< its call
        Index lastRead = 0;
        bool changesUnseen = false; ///< a download has shown other data than it was known to hold
    };
    struct Crossing {
        Index call;
        Range range;
        Hashes hashes;
        Index device;
        Word host;
        Bytes bytes; ///< fewer than its range has, if that is not exact
    };

    void takeCommand(const Call& call);
    /// Whether some command waits for an event that the program has yet to set.
    bool isHeldBack(Index call);
    void upload(const Crossing& upload, bool mayBeLeftOut);
    /// Whether it sends on a download of a result that is newer than what the target got last, though the two may look
    /// alike.
    bool passesOnANewResult(const Crossing& upload);
    void download(const Crossing& download);
    void compareWithLastFetched(const Crossing& download);
    /// False if the whole hashes show that the samples misled.
    bool confirm(const Crossing& upload, Version& version, Needless::Why why, Index source);
    Version* versionAt(const Range& range, const Hashes& hashes);
    bool isPlain(const Range& range) const { return range.exact && !m_trace.memories[range.memory].image; }
    bool isCurrent(Index memory, const Version& version) const;
    void hold(const Crossing& crossing, bool downloaded);
    void read(const Range& range, Index call);
    void write(const Range& range, Index call, bool surely);
    void discard(Index memory);
    /// It is gone from the device, unread if `surely`.
    void lose(Index memory, const Unread& unread, bool surely);
    bool isNeverWritten(Index memory) const;

    const Trace& m_trace;
    const WaitAudit& m_waits;
    std::vector<State> m_states;                 ///< by memory
    std::unordered_map<Word, Crossing> m_byHash; ///< the last crossing of each large piece of data
    std::map<Word, Fetched> m_fetched;           ///< by address: the downloads that no other has overwritten
    Arrivals m_arrivals;
    std::vector<Index> m_unknown; ///< calls that may have touched anything
    Suspects m_suspects;
    std::vector<Index> m_unsettled;
    Index m_heldUntil = 0;
    std::int64_t m_openEvents = 0;
};

} // namespace clscope::trace
