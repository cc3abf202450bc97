// What a launch's counts say of the bytes that it moves, and of whether it was set up rightly.
#pragma once

#include "kernel/counts/counts.h"

namespace clscope::explain {

/// Of one buffer. Bytes that several work-items touch count once.
struct BufferTraffic {
    std::string name;
    double size = 0;
    double read = 0;
    double written = 0;
    // The same, with each work-group's counted apart.
    double readByGroups = 0;
    double storedByGroups = 0;
};

std::vector<BufferTraffic> trafficOf(const Counts& counts);
/// Reads of a few coefficients are left out.
double bytesMoved(const Counts& counts);

struct Doubt {
    enum class Kind { OutOfBounds, RepeatedWork, IdleItems, Untouched } kind;
    std::string text; ///< it follows "The kernel "
};

/// Only an access out of bounds is held against settings that the user gave.
std::optional<Doubt> doubtAbout(const KernelSetup& unfitted, const KernelSignature& kernel, const Counts& counts);
/// Whether any of its numbers, its range or the count of a buffer is a guess.
bool hasGuesses(const KernelSetup& setup, const KernelSignature& kernel);
/// Whether the buffer has n elements only because the user has not said how many.
bool hasGuessedCount(const KernelSetup& setup, const KernelSignature& kernel, const KernelArgument& argument);
/// Takes over what fitting has changed. Returns a sentence about that, or nothing.
std::string adoptFit(KernelSetup& setup, const Counts& fit);

} // namespace clscope::explain
