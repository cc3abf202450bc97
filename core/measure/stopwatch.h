// Times one sample, on the host's steady clock unless the trial reports a time of its own.
#pragma once

#include "model/run.h"

namespace clscope {

/// A watch's clock where events were wanted but cannot be trusted. It is reported as the host's, with a note.
inline constexpr const char* fallbackClock = "fallback";

class Stopwatch {
public:
    /// The sampler starts and stops the watch. A trial calls these to leave something out.
    void start() { m_start = m_lap = Clock::now(); }
    void stop()
    {
        if (!m_host)
            m_host = secondsSince(m_start);
    }
    /// Ends a phase, which began where the last one ended.
    void lap(const char* phase)
    {
        const auto now = Clock::now();
        phases[phase] += std::chrono::duration<double>(now - m_lap).count();
        m_lap = now;
    }

    double hostSeconds() const { return std::max(m_host.value_or(0), 1e-9); }
    Samples seconds() const { return reported.empty() ? Samples{hostSeconds()} : reported; }

    Samples reported; ///< in place of the host's time; several for a trial that times many frames
    std::string clock = timed_by::host;
    Numbers phases;
    Numbers metrics;
    /// The host waited far longer than the event says. A busy host does that now and then, and a bad clock always.
    bool doubtful = false;

private:
    Clock::time_point m_start = Clock::now();
    Clock::time_point m_lap = m_start;
    std::optional<double> m_host;
};

using Timed = std::function<void(Stopwatch&)>;

inline Stopwatch timeOnce(const Timed& timed)
{
    Stopwatch watch;
    timed(watch);
    watch.stop();
    return watch;
}

inline double secondsFor(const Timed& timed)
{
    const auto watch = timeOnce(timed);
    return watch.doubtful ? watch.hostSeconds() : watch.seconds().front();
}

/// For sizing work, where launches are not checked: neither one hiccup nor one launch that did nothing decides it.
inline double steadySeconds(const Timed& timed)
{
    const double first = secondsFor(timed);
    const double second = secondsFor(timed);
    return std::max(first, second) < 1.5 * std::min(first, second) ? std::min(first, second)
                                                                   : median({first, second, secondsFor(timed)});
}

} // namespace clscope
