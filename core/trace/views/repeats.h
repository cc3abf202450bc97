// Whether a program got slower, by several traces on each side.
#pragma once

#include "analysis/comparison.h"
#include "trace/views/profile.h"

namespace clscope::trace {

using Profiles = std::vector<Profile>;

/// The most that are proposed, and that the window records.
inline constexpr int mostRunsInARow = 20;

/// The one whose time is nearest to the median.
const Profile& typicalOf(const Profiles& side);

/// Of the whole run, or of one kernel's time in it.
struct RepeatedChange {
    std::string name;
    double baseSeconds = 0;
    double newSeconds = 0;
    Interval interval; ///< 95%, of the speed
    clscope::Change change = clscope::Change::Unclear;
    int runsToSettle = 0; ///< of the new side, that would make it clear; 0 if it is, or if they cannot

    double speed() const { return baseSeconds / newSeconds; }
};

/// The interval means something only with two times a side at least.
RepeatedChange changeBetween(std::string name, const Samples& base, const Samples& current, double thresholdPercent);

struct RepeatedComparison {
    Profiles base;
    Profiles current;
    double thresholdPercent = 5;
    bool leftOutCold = false;

    /// The first of three or more, if it took far longer than all the rest. It would blur a plain change.
    void leaveOutColdRuns();
    /// It alone decides the verdict, which is Broken if the program now fails.
    RepeatedChange wholeRun() const;
    /// Those that every trace has timed.
    std::vector<RepeatedChange> kernels() const;
};

/// The verdict, and then the difference between a typical trace of each side.
Document comparisonDocument(const RepeatedComparison& comparison);
std::string comparisonJson(const RepeatedComparison& comparison);

} // namespace clscope::trace
