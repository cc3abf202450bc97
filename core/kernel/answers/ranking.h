// Which of a kernel's configurations agree, and which of them are the fastest beyond doubt.
#pragma once

#include "model/run.h"

namespace clscope {

using Configurations = std::vector<const Series*>;

struct Contender {
    const Series* series = nullptr;
    const Point* point = nullptr;

    double seconds() const { return *typicalSeconds(*point); }
    /// The same for those whose outputs agree.
    double group() const;
};
using Contenders = std::vector<Contender>;

/// Whether it failed at any size, or was excused for a wrong output.
bool wasEverWrong(const Series& configuration);
/// A kernel's series on all devices, without its timelines.
Configurations configurationsOf(const Run& run, const KernelSetup& kernel);
/// The series of the same experiment and device, itself among them.
Configurations rivalsOf(const Run& run, const Series& series);
/// Fastest first, at the largest size that most configurations reached. One that failed at any size, or
/// was eliminated, is left out. Those that got fewer passes come last.
Contenders fieldOf(const Configurations& configurations);
/// By output, at the largest size at which they differ the most; or else as one group.
std::vector<Contenders> agreementOf(const Configurations& configurations);
/// The first, and those that might come first in another run.
Contenders leadersOf(const Contenders& field);
/// Whether they are too far apart to be called a tie.
bool areFarApart(const Contenders& leaders);
/// The fastest, unless their outputs differ or it is the last survivor of many failures.
std::optional<Contender> winnerOf(const Configurations& configurations);
bool isLastSurvivor(const Configurations& configurations);

struct Gap {
    X x;
    double ratio = 1; ///< of its time to the fastest's
};
/// How close the best of the eliminated configurations came, at the last size that it had.
std::optional<Gap> narrowestElimination(const Configurations& configurations);
/// Whether a configuration that has had this many passes is too far behind to be worth another.
bool isOutpaced(const Run& run, const Series& series, int passes);

} // namespace clscope
