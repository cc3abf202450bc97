// A device's whole picture: six figures, each against its limit, and the findings that matter most.
#pragma once

#include "analysis/document.h"

namespace clscope {

struct Tile {
    std::string title;
    std::string experiment;
    bool planned = false;           ///< the run has the experiment for this device
    const Series* series = nullptr; ///< that gives the headline
    std::string headline;           ///< the figure, or why there is none
    std::string detail;             ///< of which variant, and where
    std::optional<double> share;    ///< of the limit
    std::string limit;              ///< "84% of the link's 63.0 GB/s", or why no share is given
    std::string warning;
};

/// The run with only those curves of the device that its dashboard rests on.
RunPtr vitalsOf(const Run& run, const Device& device);
std::vector<Tile> dashboardOf(const Run& run, const Device& device);
/// What went wrong, and then what to do. Each is short.
std::vector<Paragraph> leadingFindings(const Run& run, const Device& device);
/// The devices that have curves of their own; or else all.
std::vector<Device> measuredDevices(const Run& run);
/// The page that a report opens with.
Document briefOf(const Run& run);

} // namespace clscope
