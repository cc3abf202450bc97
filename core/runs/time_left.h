// How long the rest of a run will take, from how long its passes have taken so far.
#pragma once

#include "experiments/roles/roles.h"

#include <optional>
#include <vector>

namespace clscope {

/// What is known of the time that one curve takes.
struct CurveTime {
    double passesLeft = 0; ///< that it is likely to get
    bool firstPassIsOver = false;
    double allowance = 0; ///< for the samples of one pass
    UsualCost usual;
    std::optional<double> passSeconds; ///< without what only the first does
    double oneOffSeconds = 0;
};

/// On a kind of device, and with a preset that has so many times the time of a quick one.
UsualCost scaled(UsualCost cost, bool onCpu, double presetAgainstQuick);

/// What a further pass would take on the usual device.
double usualPassOf(const CurveTime& curve);

/// `current` is under way, and has been for `secondsIntoPass`.
double secondsLeft(const std::vector<CurveTime>& curves, std::size_t current, double secondsIntoPass);

} // namespace clscope
