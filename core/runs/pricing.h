// Finding the curves that price a trace's findings: in the history, or by measuring.
#pragma once

#include "trace/rules/prices.h"

namespace clscope {

/// From the newest runs of each traced device on the traced host. It is safe on any thread.
trace::Pricing pricingFromHistory(const trace::Trace& trace);
/// Measures the curves that the findings asked for and lacked, on the first traced device that lacks any and is among
/// these. Nothing if none lacks any. Throws InputError if that device is not here.
std::optional<Plan> planForLackingPrices(const trace::Trace& trace, const trace::Pricing& pricing,
                                         const std::vector<Device>& devices);

} // namespace clscope
