// Which of a CPU's passes can be held against each other, where its host shares the processors and moves them about.
#pragma once

#include "model/run.h"

namespace clscope {

struct Pass {
    bool isNew;
    std::size_t run; ///< among those of its side that have this size
    double level;
    double crowding;     ///< 0 if unknown
    double chainSeconds; ///< likewise
    double handOff;      ///< likewise
    double drag = 0;     ///< the logarithm of the time that ordinary code took on the core, in any unit
};
using Passes = std::vector<Pass>;
using PassesBySize = std::map<X, Passes>;

/// A pass is on a level if it lies within this share of the distance between the two.
inline constexpr double nearALevel = 0.3;
double shareNear(const Samples& levels, double level, double reach);

/// What the processors' distance does to a curve follows no slope, so only the passes in which they lay close are kept,
/// unless the curve is seen not to care. Noise can only make them seem further apart. Returns
/// CorrectedLevels::handOffGap.
std::optional<double> keepClosePasses(PassesBySize& sizes);

/// Others can only add to a CPU's time, so a steady curve keeps coming back to a floor. These are one size's passes on
/// it. None unless most runs of each side have a floor, and neither side's is a level that the other has met.
std::optional<Passes> passesOnTheFloor(const Passes& passes);

} // namespace clscope
