// What to change in a traced program, and what that would save.
#pragma once

#include "trace/host/phases.h"
#include "trace/replay/critical_path.h"
#include "trace/replay/edit.h"
#include "trace/rules/prices.h"

namespace clscope::trace {

struct Finding {
    std::string code;
    std::string title;
    std::string text; ///< the evidence
    std::uint64_t count = 0;
    Index call = none; ///< an instance, which gives the place in the source and in the timeline
    std::optional<Amount> saving;
    /// Why there is no saving.
    enum class Unpriced { NeedsCurves, HasNoPrice } unpriced = Unpriced::NeedsCurves;
    bool minor = false;       ///< the habit is there, but is not worth acting on
    bool isWhatIf = false;    ///< its saving supposes a gain that nothing has shown to be possible
    bool changesCode = false; ///< of kernels or the host's own work, so that "all fixes" leaves it out
    double stake = 0;         ///< the seconds that the habit takes now
    std::string fix;
    std::string snippet;
    std::string where;
    Index stack = 0;                  ///< the whole of it; `where` is the part that is shown
    std::string phase;                ///< that the instance lies in, if any
    std::shared_ptr<const Edit> edit; ///< that its saving is of
};

/// The critical path within a phase's steady part, and within a loop's slowest iteration.
struct PhasePaths {
    CriticalPath steady;
    CriticalPath slowest;
};

/// All that the replay says of a span.
struct Assessment {
    std::vector<Finding> findings; ///< the largest saving first. Savings overlap, so they must not be added up.
    std::vector<Finding> slight;   ///< changes of design that save too little to mention: only code, count and saving
    CriticalPath path;
    std::vector<Phase> phases;
    std::vector<PhasePaths> phasePaths; ///< of those that are no ranges
    double seconds = 0;
    double untracedSeconds = 0;
    double profilingCost = 0; ///< seconds a command, on the queue where the driver charges us most for it
    Amount withAllFixes;      ///< untraced. What-ifs and findings with no price are left out.
};

/// The untraced program with some edits.
struct Replayed {
    double seconds = 0; ///< of the span
    Course device;      ///< its kernels and transfers, over the whole run
};

/// With none of the edits, and with them all.
std::array<Replayed, 2> outcomesOf(const Trace& trace, const Span& span, Pricing pricing,
                                   const std::vector<const Edit*>& edits);

Assessment assess(const Trace& trace, const Summary& summary, Pricing& pricing);

} // namespace clscope::trace
