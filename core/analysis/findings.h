// Single sentences that say what some curves show. Each is empty if the data does not support it.
#pragma once

#include "analysis/document.h"

namespace clscope {

/// Which route is fastest over which sizes. One that is unreliable never is.
std::string leadsFinding(const Run& run, const std::vector<const Series*>& all);
/// How many uploads of this size repay pinning; by default, of the largest size measured.
std::string pinningFinding(const Run& run, const std::string& deviceId, std::optional<Bytes> size = {});
/// The verdict on overlap, or on the deadline.
std::string streamFinding(const Run& run, const std::vector<const Series*>& streams, std::optional<Bytes> size = {});
/// The link, pinning, caches and streams.
std::vector<Paragraph> deviceFindings(const Run& run, const Device& device);
/// The sentence under a chart, for its first run.
std::string captionOf(const Figure& figure);

} // namespace clscope
