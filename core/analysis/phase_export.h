// The phases of measured points, for Perfetto.
#pragma once

#include "model/run.h"

namespace clscope {

/// Of one launch or transfer; 0 for a phase that it lacks.
double secondsIn(const Point& point, const std::string& phase);
/// Every point that has phases, in the Trace Event format that Perfetto opens. Throws InputError if there is none.
std::string traceText(const Runs& runs);

} // namespace clscope
