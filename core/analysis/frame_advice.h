// Whether frames of some size keep up with a rate: by which routes, with how much to spare, and with what overlap.
#pragma once

#include "analysis/advice.h"

namespace clscope {

enum class Fit { Yes, OnlyOverlapped, Doubtful, No };
const char* nameOf(Fit fit);

struct Frame {
    std::vector<RouteChoice> uploads; ///< the fastest first
    std::vector<RouteChoice> downloads;
    Expectation serial;               ///< upload, kernel and read-back in turn
    std::optional<bool> overlaps;     ///< whether the device was measured to overlap them
    std::optional<double> overlapped; ///< a frame's time then
    Fit fit = Fit::No;

    double needed() const { return fit == Fit::Yes || !overlapped ? serial.seconds : *overlapped; }
};

/// Nothing without a size, a rate, and the routes' times at that size.
std::optional<Frame> frameOf(const Run& run, const std::string& deviceId, const Question& question);
Document frameAdvice(const Run& run, const std::string& deviceId, const Question& question);
/// Whether the run has measured, at just its size, all that the question asks of this device.
bool answersInFull(const Run& run, const std::string& deviceId, const Question& question);

} // namespace clscope
