// What the window's pages show, worked out without a window.
#pragma once

#include "analysis/advice.h"
#include "display/property_rows.h"

namespace clscope {

/// Before there is a run: the first device's main properties, or where devices will appear.
Document deviceIntroduction(const std::vector<Device>& devices);
/// Each run's headlines and advice; or, if the question has a size, just the answer.
Document summaryView(const Runs& runs, const Question& question);
/// Measures the question's routes and streams at its size. The devices are left to the caller.
Plan planToAnswerWithStreams(const Run& run, const Question& question);
/// The first `newRuns` of the open runs against the rest, or the two drivers within a lone run.
Document comparisonView(const Runs& runs, int newRuns, double thresholdPercent, bool everyPoint);
/// A point's outcome; its clock, cold time, phases and metrics; and its notes: a line each.
std::string pointFacts(const Curve& curve, const Point& point);
/// Whether any of the row's texts holds what was typed, in any letter case.
bool matchesSearch(const PropertyRow& row, std::string_view typed);

} // namespace clscope
