// Drivers that admit one thread at a time, as NVIDIA's does.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

enum class Turn {
    None,
    Passes, ///< it needs the driver for an instant, before and after its wait
    Holds,
};
Turn turnOf(const Trace& trace, const Call& call);

/// Fills `turnWaits` for the processes whose calls show that they queued.
void findTurns(Trace& trace);

/// A thread that queues is asleep, and takes about this long to wake. One that is back for the driver sooner may go
/// first.
inline constexpr Time wakingTime = 10'000;
/// By function: how often a thread that was back that soon after such a call lost the driver to one that queued.
std::vector<double> handoverChancesOf(const Trace& trace);

} // namespace clscope::trace
