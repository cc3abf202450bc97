// A trace in the Trace Event format, which Perfetto opens.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

/// The text takes about 200 bytes an event, and Perfetto's viewer gives up at around 2 GB.
inline constexpr std::size_t mostPerfettoEvents = 5'000'000;

/// A lane for each thread and queue, an arrow from each call to its command, and live memory. Throws InputError.
std::string perfettoText(const Trace& trace, const Span& span = {});

} // namespace clscope::trace
