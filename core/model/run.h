// A run and its results: what the engines fill in, the views show and the results file holds.
#pragma once

#include "model/device.h"
#include "model/plan.h"
#include "model/statistics.h"

#include <memory>

namespace clscope {

enum class Status { Pending, Ok, Unsupported, Skipped, Failed };
enum class RunStatus { Running, Complete, Cancelled, Interrupted };

const char* nameOf(Status status);
const char* nameOf(RunStatus status);

struct Note {
    std::string code;
    std::string text;
    bool operator==(const Note&) const = default;
};

using Notes = std::vector<Note>;

namespace note {
inline constexpr const char* zeroCopy = "zero-copy";
inline constexpr const char* noOp = "no-op";
inline constexpr const char* deferred = "deferred";
inline constexpr const char* disturbed = "disturbed";
inline constexpr const char* budget = "budget";
inline constexpr const char* hostClock = "host-clock";
inline constexpr const char* cached = "cached";
inline constexpr const char* shape = "shape";
inline constexpr const char* passed = "passed";
inline constexpr const char* sharedDevice = "shared-device";
inline constexpr const char* noRate = "no-rate";            ///< the bytes that a point moves are not known
inline constexpr const char* outOfMemory = "out-of-memory"; ///< why a point failed
inline constexpr const char* cutDown = "cut-down";
inline constexpr const char* hostResident = "host-resident"; ///< the data stays in the host's memory
inline constexpr const char* guessed = "guessed";
inline constexpr const char* assumed = "assumed";       ///< of a kernel's inputs or outputs, from what it did
inline constexpr const char* outpaced = "outpaced";     ///< a configuration that was too slow to be worth more passes
inline constexpr const char* unsuited = "unsuited";     ///< why a work-group that was only offered was skipped
inline constexpr const char* eliminated = "eliminated"; ///< one that was too slow to be worth larger sizes
inline constexpr const char* fitted = "fitted";         ///< guesses that a simulation has corrected
inline constexpr const char* doubtful = "doubtful";     ///< what a simulation shows to be wrong with a launch
inline constexpr const char* outOfBounds = "out-of-bounds"; ///< in a simulation
inline constexpr const char* searched = "searched";         ///< of a kernel's first curve: how many others were tried
inline constexpr const char* unchecked = "unchecked";       ///< no output shows that the kernel did its work
inline constexpr const char* borrowed = "borrowed";         ///< a curve that an earlier run measured
} // namespace note

/// What timed a series, as the results file names it.
namespace timed_by {
inline constexpr const char* host = "host";
inline constexpr const char* event = "event";
} // namespace timed_by

/// The same point in the kernel shape that every driver runs, in the series' unit.
inline constexpr const char* fixedShapeMetric = "fixed_shape_value";
/// The length that the device's events give a kernel that does next to nothing.
inline constexpr const char* emptyEventMetric = "empty_event_seconds";
/// From the end of a kernel until the next starts, on a queue that is backed up.
inline constexpr const char* kernelGapMetric = "kernel_gap_seconds";
/// How often such a queue runs a kernel that does nothing.
inline constexpr const char* cadenceMetric = "cadence_seconds";
/// What an event adds to a kernel there.
inline constexpr const char* eventCostMetric = "event_cost_seconds";
/// What a queue's profiling adds to each launch of a batch, with no events.
inline constexpr const char* profilingCostMetric = "profiling_cost_seconds";
/// The length of a call that only enqueues a transfer, as a share of one that enqueues a launch.
inline constexpr const char* transferCallMetric = "transfer_call_share";
/// Of a download from a card: one pass of the host's over what has arrived. That may or may not be in its caches.
inline constexpr const char* firstReadingMetric = "first_reading_seconds";
/// Of pinning for a card: one of its pages, beside others that stay. A sample gets the warm pages of the one before.
inline constexpr const char* furtherPageMetric = "further_page_seconds";
/// What a fixed piece of arithmetic took on the host, beside the point's samples.
inline constexpr const char* hostPaceMetric = "host_pace_seconds";
/// Of each pass: what a chain of products took between its samples, which shows the core's clock rate.
inline constexpr const char* chainMetric = "core_chain_seconds";
/// Of each pass on a CPU device: what two threads on different processors took to wake each other.
inline constexpr const char* handOffMetric = "hand_off_seconds";
/// Of each pass: a run of empty instructions, over that chain. It doubles while the core's other hardware thread is
/// busy.
inline constexpr const char* crowdingMetric = "core_crowding";
/// On a CPU device: the share of the processors that other programs took meanwhile.
inline constexpr const char* otherWorkMetric = "other_work_share";
/// On a CPU device: 1 where its workers were kept from sharing a processor.
inline constexpr const char* pinnedWorkersMetric = "workers_pinned";
/// Of a staged transfer. With 0 it was left to the driver, and is a plain one.
inline constexpr const char* stagingThreadsMetric = "staging_threads";
/// The system's number of the NUMA node that holds the memory.
inline constexpr const char* nodeMetric = "numa_node";
/// The PCIe link, as it was right after a transfer.
inline constexpr const char* linkSpeedMetric = "link_gigatransfers_per_second";
inline constexpr const char* linkWidthMetric = "link_lanes";
/// A point with a deadline also gets the tail of its samples, and a count of those that missed it.
inline constexpr const char* deadlineMetric = "deadline_seconds";

bool hasNote(const Notes& notes, std::string_view code);
/// Adds the note, or replaces the one with its code.
void setNote(Notes& notes, const Note& note);

/// Up to this working set, caches may serve a part.
Bytes cacheReach(const Properties& device);
Notes cacheNotes(const Properties& device, Bytes size);

/// A position on an experiment's x axis; none where it has no axis.
using X = std::optional<std::uint64_t>;

struct Point {
    X x;
    Status status = Status::Pending;
    std::string reason;
    Notes notes;
    std::optional<double> value;
    std::optional<double> low;
    std::optional<double> high;
    double work = 1;              ///< bytes, operations or repetitions in one sample
    std::vector<Samples> seconds; ///< one list per pass
    std::optional<double> coldSeconds;
    Numbers phases;                             ///< seconds
    Numbers metrics;                            ///< further figures, each named with its unit
    Numbers coordinates;                        ///< on axes other than x
    std::map<std::string, Samples> passMetrics; ///< figures of which each pass keeps its own
    bool operator==(const Point&) const = default;
};

struct Series {
    std::string experiment;
    std::string variant;
    Strings devices; ///< one id, or source and destination
    Numbers parameters;
    int method = 1;
    std::string clock = timed_by::host;
    std::string unit;
    std::string counting;
    Status status = Status::Pending;
    std::string reason;
    Notes notes;
    std::vector<Point> points;
    bool operator==(const Series&) const = default;
};

struct Tool {
    std::string name = "clscope";
    std::string version;
    bool operator==(const Tool&) const = default;
};

struct Run {
    std::string id;
    RunStatus status = RunStatus::Running;
    std::string title;
    std::string comment;
    Tool tool;
    Host host;
    std::string started; ///< ISO 8601, UTC
    std::optional<double> elapsedSeconds;
    Plan plan;
    Notes notes;
    std::vector<Device> devices;
    Catalogue catalogue; ///< of the experiments in this run, so that any version can draw it
    std::vector<Series> series;
    bool operator==(const Run&) const = default;

    Run withoutSeries() const;
    /// These three expect a series of this run.
    const ExperimentInfo& experimentOf(const Series& one) const;
    const VariantInfo& variantOf(const Series& one) const;
    const Device& deviceOf(const Series& one) const;
};

using RunPtr = std::shared_ptr<const Run>;
using Runs = std::vector<RunPtr>;

const char* toolVersion();
/// For each name, the median of the values that it has.
Numbers medians(const std::vector<Numbers>& lists);

/// Works out a point's value and interval from its samples. A no-op keeps its time and gets no rate.
void summarise(const Series& series, Point& point);
/// Works out a series' status from its points.
void settle(Series& series);
/// The typical time of one sample, for a point that has any.
std::optional<double> typicalSeconds(const Point& point);
bool hasFailure(const Run& run);
/// Whether it failed at any size for more than a lack of memory. Such a route is never recommended.
bool isUnreliable(const Series& series);

} // namespace clscope
