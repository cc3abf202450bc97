// What a device can do, looked up in its measured curves.
#pragma once

#include "model/run.h"
#include "trace/replay/edit.h"

#include <set>

namespace clscope::trace {

enum class Price {
    PagedUpload,
    PinnedUpload,
    PagedDownload,
    PinnedDownload,
    Duplex,       ///< an upload and a download of this size at once
    PagedReading, ///< the host's first pass over a download; 0 where that was not measured
    PinnedReading,
    NewBuffer,
    Pinning,
    FurtherPage, ///< of a card's, pinned beside others; 0 likewise
    FirstTouch,
    RoundTrip,
    BackToBack,     ///< one launch
    EmptyEvent,     ///< the length that an event gives a kernel that does nothing
    TimedRoundTrip, ///< with an event, on a profiling queue
    EventCost,      ///< what an event adds to the length that it gives a kernel
    ProfilingCost,  ///< what a queue's profiling adds to a launch
    Cadence,        ///< how often a queue that is backed up runs a kernel that does nothing
    TransferCall,   ///< a share, and no time: enqueuing a transfer, against a launch
    KernelGap,      ///< between two kernels of a queue that is backed up
    BinaryBuild,
    SerialFrame,
    OverlappedFrame,
};

Price transferPrice(Direction direction, bool pinned);

/// One device's.
class Prices {
public:
    struct Source {
        RunPtr run;
        std::string deviceId;
    };

    /// Sources that were added earlier are preferred.
    void add(Source source) { m_sources.push_back(std::move(source)); }
    /// Nothing if no source has measured it at about this size.
    std::optional<Amount> of(Price price, Bytes size = 0);
    /// The curve behind a price, with its run; nulls if there is none. One that reaches the size is preferred.
    std::pair<RunPtr, const Series*> curveOf(Price price, Bytes size = 0) const;

    /// The sources that have given a price.
    std::vector<const Source*> used() const;
    bool lacksAny() const;
    /// Measures what was asked for and lacking. The device is left to the caller.
    Plan planForLacking() const;

private:
    std::vector<Source> m_sources;
    std::set<std::size_t> m_used;
    std::map<std::pair<Price, Bytes>, std::optional<Amount>> m_asked;
};

/// By the trace's devices.
using Pricing = std::vector<Prices>;

/// Whether any of the experiments gives a price.
bool hasPrices(const Catalogue& catalogue);
/// Adds a run to each device that it measured. A run that the user `named` stands in even for other devices.
void addCurves(Pricing& pricing, const Trace& trace, const RunPtr& run, bool named);
/// Results may have the board's name before the one that the program saw.
bool isNamed(std::string_view name, const TracedDevice& traced);
/// The one of the devices that is the traced one, by name and if possible by driver; or null.
const Device* matchingDevice(const std::vector<Device>& devices, const TracedDevice& traced);

} // namespace clscope::trace
