// What a run says about the PCIe link: how much of it transfers use, and whether it is as fast as it could be.
#pragma once

#include "analysis/document.h"

namespace clscope {

/// One way, in GB/s, as the link was under load. Nothing if that is not known, or the device has no link.
std::optional<double> loadedLinkLimit(const Run& run, const Device& device);
std::vector<Paragraph> linkFindings(const Run& run, const Device& device);

} // namespace clscope
