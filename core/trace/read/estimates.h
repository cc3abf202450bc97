// Where the commands that were not timed must have run: between the timed ones, and before the waits for them ended.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

/// The system wakes a thread within this time.
inline constexpr Time longestWaking = 200'000;

/// What a device and its driver usually add to a command.
struct Overheads {
    Time latency = 0;           ///< from the start of a call until its command starts, on an idle queue
    Time wake = 0;              ///< from the end of a command until a wait for it returns
    Time gap = 0;               ///< between two commands of a queue that is backed up
    Time call = 0;              ///< the length of a call that only enqueues
    Time transferCall = 0;      ///< the same for a transfer of pinned memory
    Time event = 0;             ///< what an event adds to the length that it gives a kernel
    Time coldStart = 0;         ///< what an idle device takes to get going, which is within the length of the kernel
    Time timing = 0;            ///< what timing a command adds to its call
    Time profiling = 0;         ///< what a profiling queue adds between two commands, on a driver that waits for each
    Time samplingInLatency = 0; ///< what sampling the host adds, where a thread has to be woken
    Time samplingInWake = 0;
    double unsteadiness = 1;  ///< the factor by which starting and waking stray from their usual times, either way
    double drift = 1;         ///< how many times as long they take here as when the curves were measured
    double wakingSeconds = 0; ///< the usual latency and wake together

    /// The latency is seen on timed commands, and so includes the timing.
    Time latencyOf(const Command& command) const
    {
        return command.timed == Timed::ByEvent ? latency : std::max(latency - timing, std::min(latency, call));
    }
};

/// Whether the driver copies it through memory of its own, which its event leaves out.
bool isStaged(const Trace& trace, const Command& command);

/// By command. One that was not timed gets the mean length of its like, and is then fitted to what the host saw.
/// `overheads` are by device.
std::vector<Span> placeCommands(const Trace& trace, const std::vector<Overheads>& overheads);

/// Gives the commands that sampling left untimed a length and a place.
void estimateUntimed(Trace& trace);

} // namespace clscope::trace
