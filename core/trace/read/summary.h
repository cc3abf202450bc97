// Where a span's time went, and its calls, kernels and transfers in totals.
#pragma once

#include "trace/read/distribution.h"

namespace clscope::trace {

/// What the program's end waited for at an instant: that which lay on the critical path.
enum class Activity {
    Builds,
    Kernels,
    Transfers,
    Waiting, ///< for a device that was doing neither, or that gave no times
    OtherCalls,
    Host,
};
inline constexpr std::size_t activityCount = 6;
const char* nameOf(Activity activity);
Activity activityOf(const Trace& trace, const Call& call);
/// Host for one that is neither a kernel nor a transfer.
Activity activityOf(const Work& work);

using Breakdown = std::array<Time, activityCount>;

/// What the rows of all three tables have. Each list is sorted by time, the longest first.
struct Row {
    std::string name;
    Index site = none; ///< only when grouped by site
    Index firstCall = none;
    std::uint64_t count = 0;
    Distribution times; ///< of those that have one
    std::uint64_t estimated = 0;

    /// Nothing if none has a time.
    std::optional<double> seconds() const;
};

struct CallRow : Row {
    std::uint64_t errors = 0;
};

struct KernelRow : Row {
    Index kernel = none;
    Index commonestWork = none;
};

/// Its times are what the transfers cost the program.
struct TransferRow : Row {
    Direction direction{};
    Route route{};
    Bytes bytes = 0;
    Distribution onDevice;
};

enum class Grouping { ByName, BySite };

struct Summary {
    Scope span;
    Breakdown breakdown{}; ///< from the critical path, which a Profile adds
    std::vector<CallRow> calls;
    std::vector<CallRow> callsBySite;
    std::vector<KernelRow> kernels;
    std::vector<TransferRow> transfers;
    std::vector<const Build*> builds;
    std::uint64_t callCount = 0;
    std::uint64_t commandCount = 0;
    std::uint64_t estimated = 0;
    std::uint64_t untimed = 0;
    Bytes peakDeviceMemory = 0;
};

/// The tables count the calls and commands that start within the span. The Summary points into the trace.
Summary summarise(const Trace& trace, Scope span = {}, Grouping grouping = Grouping::ByName);

/// The bytes that the program holds on its devices, after each change.
std::vector<std::pair<Time, Bytes>> liveMemory(const Trace& trace);

} // namespace clscope::trace
