// One figure of one device, run after run.
#pragma once

#include "analysis/figure.h"

namespace clscope {

/// The device's own curves without the samples that a trend does not need. Null if the run lacks the device.
RunPtr digestFor(const Run& run, const Device& device);

struct TrendChoice {
    std::string experiment;
    std::string variant;
    X x;
    bool operator==(const TrendChoice&) const = default;
};

/// What can be chosen, as a run that has every curve and place of the digests.
Run trendChoices(const Runs& digests);
/// The place of the headline, among the places that most runs have.
X usualPlace(const Run& choices, const Series& series);

struct TrendPoint {
    RunPtr run;
    std::optional<Reading> reading;
    std::string outcome;
    std::string change;  ///< since the point before: of the driver, or of how it was measured
    bool unlike = false; ///< it cannot be held against the point before
};

struct Trend {
    std::string unit;
    std::vector<TrendPoint> points; ///< oldest first
};

/// From digests, in any order.
Trend trendOf(Runs digests, const TrendChoice& choice);
/// "2026-03-01 12:00:00 UTC: 48.3 GB/s (47.9–48.6). Driver 550 → 580."
std::string describe(const TrendPoint& point);

} // namespace clscope
