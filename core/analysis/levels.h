// The passes that a comparison weighs, without what the state of the host's cores added to each.
#pragma once

#include "model/run.h"

namespace clscope {

/// One curve on one side, in each run that has it.
using Repeats = std::vector<std::pair<RunPtr, const Series*>>;

/// One size on one side: the logarithm of time per unit of work, in each pass of each run.
using Levels = std::vector<Samples>;
/// The base's and the new side's, at each of the base's sizes.
using LevelsBySize = std::map<X, std::pair<Levels, Levels>>;

bool isSameHost(const Repeats::value_type& one, const Repeats::value_type& other);

LevelsBySize measuredLevels(const Repeats& base, const Repeats& current);

struct CorrectedLevels {
    LevelsBySize sizes;
    /// The same without all that rests on a probe of the host: as measured, less the passes that are off their floors.
    LevelsBySize uncorrected;
    LevelsBySize withAllLevels; ///< `sizes` with the passes that are off their floors
    /// The share of the core's effect that may be left in a typical size, because its passes met too few states.
    double unlearned = 1;
    /// As a logarithm, how far the sides' hand-offs still differ, for want of like passes. None if they are unknown.
    std::optional<double> handOffGap = {};
};
/// On one host: those that the passes would have had in the average state of its core, as far as each side's own passes
/// show what that state does; and of a CPU's, only those that are alike. Otherwise the measured ones.
CorrectedLevels correctedLevels(const Repeats& base, const Repeats& current);

} // namespace clscope
