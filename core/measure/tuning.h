// Choosing by measurement: which kernel shape is fastest, and how much work fills a launch.
#pragma once

#include "measure/experiment.h"

namespace clscope {

/// The index of the fastest candidate, found once per key. Its time in the race is not used for anything else.
/// A candidate returns the seconds it takes for a unit of work.
std::size_t race(DeviceBench& bench, const std::string& key, const std::vector<std::function<double()>>& candidates);

/// The amount of work, from `least` to `most`, that takes about `seconds`; found once per key.
/// Throws Mismatch if the time does not grow with the work, as when a compiler folds the loop.
std::uint64_t calibrate(DeviceBench& bench, const std::string& key, std::uint64_t least, std::uint64_t most,
                        double seconds, const std::function<Timed(std::uint64_t)>& launch);

/// The sizes of the job's preset, up to `largest`.
Points presetSizes(const DeviceBench& bench, const Job& job, Bytes largest = ~Bytes{0});
/// Whether kernels run thousands of times slower than on hardware, so that the usual amounts of work would take hours.
bool crawls(DeviceBench& bench);
/// The `size` parameter; or, where that is automatic, `usual` if the device has the memory and speed for it.
Bytes workingSet(DeviceBench& bench, const Job& job, Bytes usual);
ParameterInfo sizeParameter(const std::string& help);

} // namespace clscope
