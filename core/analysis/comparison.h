// Holds new results against old ones, point by point, and says which curves really got slower.
#pragma once

#include "analysis/document.h"

namespace clscope {

enum class Change { Same, Faster, Slower, Unclear, Broken, Mended };

const char* nameOf(Change change);

struct PointChange {
    X x;
    Change change = Change::Unclear;
    std::optional<double> base;
    std::optional<double> current;
    std::optional<double> ratio; ///< of speeds: above 1 is faster, whatever the unit
    std::optional<Interval> interval;
    std::string reason;
};

struct CurveChange {
    RunPtr run; ///< of the new series
    const Series* series;
    std::string baseDevice;
    std::string newDevice;
    std::vector<PointChange> points;
    Change change = Change::Unclear;  ///< Slower and Broken are regressions
    std::optional<double> ratio;      ///< over all its points
    std::optional<double> detectable; ///< the least loss of speed that it would have shown, as a fraction
    std::string pooledWith;           ///< the experiment or family whose curves together gave the verdict
    RunPtr baseRun;                   ///< the first of the base's
    const Series* baseSeries = nullptr;
    std::array<std::vector<std::pair<RunPtr, const Series*>>, 2> repeats; ///< all of the base's, and of the new side's
    std::optional<double> measuredRatio; ///< `ratio` before it was corrected for the state of the host's core
};

struct CompareOptions {
    double thresholdPercent = 5;
    Strings pairs; ///< BASE=NEW, each a device's id or part of its name
    Runs history;  ///< other runs of the base's devices, which show how far each curve strays by itself
};

struct Comparison {
    double thresholdPercent = 5;
    std::vector<CurveChange> curves;
    Table differences{{"What differs", "Base", "New"}};
    Strings unmatched;
    std::string nextStep; ///< the command that would settle the unclear curves

    /// The least loss of speed that would have shown, as a fraction: in a typical curve, and in all of the largest
    /// family.
    std::optional<double> detectableInACurve;
    std::optional<double> detectableInAFamily;

    std::string mismatch;            ///< why nothing could be compared, if so
    std::size_t earlierRuns = 0;     ///< that some curve's noise was learned from
    std::optional<double> hostRatio; ///< of the host's own speeds, if both sides are of one host and show it
    bool devicesDiffer = false;
    bool driversDiffer = false;
    bool sizesDiffer = false;
    std::size_t curvesApart = 0; ///< whose sides had no passes in which a CPU's threads woke each other equally fast
    Strings mixtures;            ///< sentences, on runs of one side that are no repeats of each other

    std::size_t regressions() const;
    /// The curves that are unclear, or could not be compared.
    std::size_t untold() const;
};

/// Several runs on a side count as repeats. With no base, compares the two devices or drivers within the new runs.
/// Throws InputError for a pair that names no device.
Comparison compareRuns(const Runs& base, const Runs& current, const CompareOptions& options = {});

/// Measures just the unclear curves again, with the next preset. It selects nothing if none is unclear.
Plan planToSettle(const Comparison& comparison);

/// "0.82–0.91", or words for one that is too wide to mean anything.
std::string speedIntervalText(const Interval& interval);
/// One sentence.
std::string verdictOf(const Comparison& comparison);
/// How many curves got each verdict, and what could have been seen.
std::string reachOf(const Comparison& comparison);
/// The curve's name, verdict, speed, the least change that it could see, and its device; and the titles of those.
Strings cellsOf(const CurveChange& curve, double thresholdPercent);
const Strings& comparisonColumns();
/// For sorting: regressions, other changes, the unclear curves and the rest; each by size.
double weightOf(const CurveChange& curve);
/// The base's curve and the new one.
Figure figureOf(const CurveChange& curve);
Document comparisonDocument(const Comparison& comparison, bool everyPoint);
std::string comparisonJson(const Comparison& comparison);

} // namespace clscope
