// Several edits as one change for each call, with each range made a number.
#pragma once

#include "trace/replay/replay.h"

#include <cmath>

namespace clscope::trace {

/// A Change, in nanoseconds.
struct Alteration {
    bool removes = false;
    bool keepsWait = false;
    bool dropsGap = false;
    bool onlyEnqueues = false;
    bool followsAtOnce = false;
    bool keepsOrder = false;
    std::uint8_t lane = 0;
    double callAtMost = INFINITY;
    double commandAtMost = INFINITY;
    double commandAtLeast = 0;
    double commandScale = 1;
    double commandLess = 0;
    double hostMore = 0;
    double hostLess = 0;
    double inDriver = 0;
    double gapScale = 1;
    double hiddenShare = 0;
    double setUpKept = 1;

    bool isGone() const { return removes && !keepsWait; }
};

class Alterations {
public:
    Alterations(std::size_t calls, const std::vector<const Edit*>& edits, Scenario::Outlook outlook);

    /// Null for a call that stays as it is.
    const Alteration* of(Index call) const
    {
        return m_byCall.empty() || m_byCall[call] == 0 ? nullptr : &m_all[m_byCall[call]];
    }
    bool usesLanes() const;

private:
    std::vector<Alteration> m_all{1};
    std::vector<Index> m_byCall;
};

} // namespace clscope::trace
