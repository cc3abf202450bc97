// Whether frames of some size keep up with a rate: by which routes, with how much to spare, and with what overlap.
#pragma once

#include "analysis/advice.h"

namespace clscope {

enum class Fit { Yes, OnlyOverlapped, Doubtful, No };
const char* nameOf(Fit fit);

/// Of a paced stream, as it was measured.
struct Misses {
    std::string stream;
    double missed = 0;
    double frames = 0;
    std::optional<double> lowerRate; ///< that it ran at, if not at the question's
    bool hadMoreToDo = false;
    std::optional<Bytes> smallerSize = {}; ///< of its frames, if they were not the question's

    std::string source = {}; ///< a sentence, if it is of another run

    bool hadLessToDo() const { return lowerRate || smallerSize; }
};

struct Frame {
    std::vector<RouteChoice> uploads; ///< the fastest first
    std::vector<RouteChoice> downloads;
    Expectation serial;               ///< upload, kernel and read-back in turn
    std::optional<bool> overlaps;     ///< whether the device was measured to overlap them
    std::optional<double> overlapped; ///< a frame's time then
    Fit fit = Fit::No;
    std::optional<Misses> misses;     ///< where they overrule the sum of typical times
    std::string keepsUp;              ///< another stream that missed none then
    std::optional<double> mostFrames; ///< a second, where a stream with no more work could not reach the rate

    double needed() const { return fit == Fit::Yes || !overlapped ? serial.seconds : *overlapped; }
};

/// Those with no more work than the question has: at its size and rate, or at a lower one if any missed there.
std::vector<const Series*> pacedStreamsFor(const Run& run, const std::string& deviceId, const Question& question);
/// Nothing without a size, a rate, and the routes' times at that size.
std::optional<Frame> frameOf(const Run& run, const std::string& deviceId, const Question& question);
/// "It fits, with 896 µs (90%) to spare."
std::string verdictOf(const Frame& frame, double period);
Document frameAdvice(const Run& run, const std::string& deviceId, const Question& question);
/// Whether the run has measured, at just its size, all that the question asks of this device.
bool answersInFull(const Run& run, const std::string& deviceId, const Question& question);

} // namespace clscope
