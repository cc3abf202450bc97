// The trace's clock, for the path of every call.
#pragma once

#include "trace/format/records.h"

#include <algorithm>
#include <cmath>

#include <x86intrin.h>

namespace clscope::trace {

/// now() waits for every instruction before it, and takes longer than most OpenCL calls do. This asks it ten thousand
/// times a second at most, and in between goes by the processor's counter. Each thread has its own.
class CallClock {
public:
    /// Never less than it gave before.
    Word read()
    {
        const Word ticks = __rdtsc() - m_latest.ticks;
        return m_given = std::max(m_given, ticks < m_reach ? m_latest.time + (ticks * m_tickLength >> 32) : adjust());
    }

private:
    struct Reading {
        Word ticks = 0;
        Word time = 0;
    };
    static constexpr double longestReach = 100'000;
    static constexpr Word largestError = 1000;

    [[gnu::noinline]] Word adjust()
    {
        const Word before = __rdtsc();
        const Word time = now();
        const Word after = __rdtsc();
        m_reach = 0;
        if (after - before > largestError) // the thread lost its core in between, or the system has no quick clock
            return time;
        m_latest = {before + (after - before) / 2, time};
        const auto elapsed = static_cast<double>(time - m_first.time);
        const double tickLength = elapsed / static_cast<double>(m_latest.ticks - m_first.ticks);
        // A counter that has jumped or changed its rate, as on another core or after a suspension, is learned afresh.
        if (m_first.time == 0 || !(tickLength < 10) ||
            (m_tickLength != 0 && std::abs(static_cast<double>(m_tickLength) / 0x1p32 / tickLength - 1) > 0.001)) {
            m_first = m_latest;
            m_tickLength = 0;
        } else if (elapsed > longestReach) {
            m_tickLength = static_cast<Word>(tickLength * 0x1p32);
            m_reach = static_cast<Word>(std::min(longestReach, elapsed / 64) / tickLength);
        }
        return time;
    }

    Reading m_first;
    Reading m_latest;
    Word m_reach = 0;      ///< the ticks after the latest reading for which the counter is trusted
    Word m_tickLength = 0; ///< in 2⁻³² ns
    Word m_given = 0;
};

} // namespace clscope::trace
