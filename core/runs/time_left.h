// How long the rest of a run will take, from how long its passes have taken so far.
#pragma once

#include <optional>
#include <vector>

namespace clscope {

/// What is known of the time that one curve takes.
struct CurveTime {
    int passesLeft = 0;
    bool firstPassIsOver = false;
    double allowance = 0;              ///< for the samples of one pass
    double oneOffWeight = 1;           ///< how much it builds and tunes in its first pass, against a usual curve
    std::optional<double> passSeconds; ///< without that
    double oneOffSeconds = 0;
};

/// `current` is under way, and has been for `secondsIntoPass`.
double secondsLeft(const std::vector<CurveTime>& curves, std::size_t current, double secondsIntoPass);

} // namespace clscope
