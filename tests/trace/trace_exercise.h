// All that can be done with a trace, for the fuzzer and for the test of damage.
#pragma once

#include "trace/read/reader.h"
#include "trace/views/difference.h"
#include "trace/views/perfetto.h"
#include "trace/views/tables.h"
#include "trace/views/timeline.h"

namespace clscope::trace {

/// Throws only InputError.
inline TracePtr exercise(const std::string& path)
{
    const auto trace = readTrace(path, Detail::Full);
    readOrigin(path);
    const auto profile = profileOf(path, trace);
    summaryJson(profile);
    plainText(reportOf(profile, {}));
    spreadsheetOf(profile);
    differenceJson(profile, profileOf(path, trace, {}, Span{trace->duration / 3, trace->duration / 2}));
    perfettoText(*trace);
    transfersFigure(profile, Direction::Upload);
    const Timeline timeline(trace);
    timeline.memory({0, trace->duration + 1}, 50);
    for (std::size_t lane = 0; lane < timeline.laneCount(); ++lane)
        for (const auto& mark : timeline.marks(lane, {0, trace->duration + 1}, 50))
            if (mark.event) {
                timeline.detailsOf(*mark.event);
                timeline.relatedTo(*mark.event);
            }
    return trace;
}

} // namespace clscope::trace
