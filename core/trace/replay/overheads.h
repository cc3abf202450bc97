// What each device adds to a command: as the trace shows it, and where it cannot, by the curves.
#pragma once

#include "trace/read/estimates.h"

#include <functional>

namespace clscope::trace {

/// Seconds, of a kernel that does nothing. Each is missing if it was not measured.
struct LaunchCosts {
    std::optional<double> roundTrip;
    std::optional<double> backToBack;
    std::optional<double> event;
    std::optional<double> gap;
    std::optional<double> timedRoundTrip;
    std::optional<double> eventCost;
    std::optional<double> profilingCost;
    std::optional<double> cadence;
    std::optional<double> transferCallShare;                ///< of a launch's call
    std::function<std::optional<double>(Bytes)> allocation; ///< of a new buffer; may be empty
};

/// Both are by device.
std::vector<Overheads> overheadsOf(const Trace& trace, const std::vector<LaunchCosts>& costs);

} // namespace clscope::trace
