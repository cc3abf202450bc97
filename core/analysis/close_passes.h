// Which of a CPU's passes can be held against each other, where its host moves the processors about.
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

/// What the processors' distance does to a curve follows no slope, so only the passes in which they lay close are kept,
/// unless the curve is seen not to care. Noise can only make them seem further apart. Returns
/// CorrectedLevels::handOffGap.
std::optional<double> keepClosePasses(PassesBySize& sizes);

} // namespace clscope
