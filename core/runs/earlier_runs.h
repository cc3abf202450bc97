// What is taken from the history: a comparison's noise, missed deadlines, and what lets an edit to a kernel be answered
// quickly.
#pragma once

#include "analysis/advice.h"
#include "kernel/explain/rates.h"

namespace clscope {

/// The newest first, and only those with this driver and no settings.
std::vector<explain::Rates::Source> earlierRunsOf(const std::string& host, const Device& device,
                                                  const std::function<bool(const Run&)>& wanted, std::size_t most);

/// Finished runs that measured some of what this one did, on its devices and with its drivers and preset.
Runs runsLike(const Run& run);
/// The last run before this one that has most of its points, or else the one that has the most, even if that is none.
/// Null if none has any of its experiments.
RunPtr lastComparableTo(const RunPtr& run);

inline constexpr std::size_t mostReadForAdvice = 20;
/// Finished runs with paced streams, on this one's devices and with its drivers. The newest comes first.
Runs runsWithDeadlines(const Run& run);
/// Where the run has no paced streams that bear on the question, it gets the first of its device's that do.
RunPtr withDeadlinesOf(const Runs& others, const RunPtr& run, const Question& question);

/// Puts the best of the latest curves in place of those that the kernels are only held against.
void borrowYardsticks(Run& run);

/// A kernel's fastest configuration in a run.
struct Best {
    std::string configuration;
    Bytes size = 0;
    double seconds = 0;
    std::optional<double> outputHash;
    Samples passes; ///< the seconds of each
};

/// Of the run's first kernel; nothing if it has no winner there.
std::optional<Best> bestOf(const Run& run, const std::string& deviceId);
/// In the last run of this kernel on the device; nothing unless its source has been edited since.
std::optional<Best> lastBestOf(const KernelSetup& setup, const std::string& host, const Device& device);

} // namespace clscope
