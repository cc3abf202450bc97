// The chain of things that the program's end waited for, and so where its time went.
#pragma once

#include "trace/replay/course.h"
#include "trace/replay/replay.h"

namespace clscope::trace {

/// The name of the host's parts that are the recorder's own work, after a site's calls.
inline constexpr const char* recorderPart = "recorder";

/// All of the path that one thing at one site takes.
struct PathPart {
    Activity activity;
    Index site;
    Index kernel = none;
    std::string name;
    Time time = 0;
};

struct CriticalPath {
    Breakdown breakdown{};
    std::vector<PathPart> parts; ///< the longest first
    Course course;               ///< of the first span only
};

/// Of the unedited replay, as far as it lies within each span. Where it passes all of a span's commands by, it is the
/// path to the last of those.
std::vector<CriticalPath> criticalPathsOf(const Graph& graph, const Causes& causes, const std::vector<Scope>& spans);

} // namespace clscope::trace
