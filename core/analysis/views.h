// What the window's pages show, worked out without a window.
#pragma once

#include "analysis/advice.h"
#include "analysis/comparison.h"
#include "display/property_rows.h"

namespace clscope {

/// The first, unless another of the same devices has more routes: a run that settles a comparison has only a few. Null
/// if there is none.
RunPtr runToAdviseFrom(const Runs& runs);
/// Names the run, and then says what `clscope advise` says of it.
Document adviceView(const Run& run, const Question& question);
/// Measures the question's routes and streams at its size. The devices are left to the caller.
Plan planToAnswerWithStreams(const Run& run, const Question& question);
struct OpenComparison {
    Comparison comparison;
    std::string sides; ///< which runs are on each
};

/// The first `newRuns` of the open runs against the rest. With 0, or a lone run, the two drivers within each. Throws
/// InputError.
std::optional<OpenComparison> compareOpenRuns(const Runs& runs, int newRuns, const CompareOptions& options);
/// A point's outcome; its clock, cold time, phases and metrics; and its notes: a line each.
std::string pointFacts(const Curve& curve, const Point& point);
/// Whether any of the row's texts holds what was typed, in any letter case.
bool matchesSearch(const PropertyRow& row, std::string_view typed);

} // namespace clscope
