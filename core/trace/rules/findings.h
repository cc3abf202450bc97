// What to change in a traced program, and what that would save.
#pragma once

#include "trace/read/summary.h"
#include "trace/rules/prices.h"

namespace clscope::trace {

struct Finding {
    std::string code;
    std::string text; ///< the evidence
    std::uint64_t count = 0;
    Index call = none; ///< an instance, which gives the place in the source and in the timeline
    std::optional<Amount> saving;
    /// Why there is no saving.
    enum class Unpriced { NeedsCurves, HasNoPrice } unpriced = Unpriced::NeedsCurves;
    bool minor = false; ///< the habit is there, but is not worth acting on
    double stake = 0;   ///< the seconds that the habit takes now
    const char* fix = "";
    const char* snippet = "";
};

/// The largest saving first. Savings overlap, so they must not be added up.
std::vector<Finding> findingsIn(const Trace& trace, const Summary& summary, Pricing& pricing);

} // namespace clscope::trace
