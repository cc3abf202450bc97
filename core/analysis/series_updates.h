// What an engine's answers do to a series.
#pragma once

#include "model/protocol.h"

namespace clscope {

/// What becomes of the samples that a series already has.
enum class Earlier { Stand, Void };

/// Gives the series the visit's clock. If the device's clock has been caught out, nothing that it timed stands.
Earlier adoptClock(Series& series, const event::Visit& visit);
/// Adds one pass to a point. `visits` are the point's so far, for the medians of phases and metrics; this joins them.
void addVisit(Series& series, const VariantInfo& variant, const event::Visit& visit, std::vector<event::Visit>& visits);
/// Removes a point that the preset had no time for, and says so in a note.
void dropPoint(Series& series, Axis axis, X x);
/// Keeps what was measured, and gives up the rest.
void endEarly(Series& series, Status status, const std::string& reason);
/// Notes `disturbed` on each series whose longest point drifted between passes, and on the run if many did.
void noteDisturbances(Run& run);

} // namespace clscope
