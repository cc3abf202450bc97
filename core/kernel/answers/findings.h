// What a run says about a user's own kernel: its best configuration, and how close that comes to the device's limits.
#pragma once

#include "analysis/document.h"

namespace clscope {

/// Of one kernel's configurations on one device: the best and its gain, its share of the bandwidth, and the roofline.
Strings kernelFindings(const Run& run, const std::vector<const Series*>& configurations);

/// Whether the kernel or its transfers take the time.
std::string timelineFinding(const Run& run, const std::vector<const Series*>& timelines);

/// All that for each kernel of the run, with its limits.
Document kernelsDocument(const Run& run);
/// For each kernel of the run, the configuration to use.
Document recommendationsDocument(const Run& run);
/// For each of the user's kernels, the first thing that there is to say.
std::vector<Paragraph> kernelAnswers(const Run& run, const Device& device);

/// Each kernel's best configuration, where its operations were stated.
std::vector<Marker> rooflineMarkers(const Run& run);

} // namespace clscope
