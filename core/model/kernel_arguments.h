// What a user's kernel is given: the problem's size, and each argument's setting or default.
#pragma once

#include "model/kernel_setup.h"

namespace clscope {

enum class Filling {
    Random,
    Zero,
    Sums, ///< zero, and compared by its total: one partial sum for each work-group
    File,
};

struct BufferSetting {
    Filling filling = Filling::Random;
    std::string count; ///< an expression; empty for n
    std::string file;
};

/// "zero", "random[n/4]", "file:in.bin[256]" or just a count. Throws InputError.
BufferSetting parseBufferSetting(std::string_view text);

std::string defaultSetting(const KernelSetup& setup, const KernelSignature& kernel, const KernelArgument& argument);
/// What the user gave, or else the default.
std::string settingOf(const KernelSetup& setup, const KernelSignature& kernel, const KernelArgument& argument);

/// n, the elements that fit `size` in the kernel's widest buffer; and w, h and d, the sides of as many.
Numbers problemSize(const KernelSetup& setup, const KernelSignature& kernel, Bytes size);

/// The problem's size, the macros, and the work-group as local, lx, ly and lz.
Numbers launchValues(Numbers problem, const Configuration& configuration, const Extent& group);

/// A scalar argument's bytes; a vector gets the value in each lane. Throws InputError if it does not fit.
std::string scalarBytes(const KernelArgument& argument, double value);

/// Throws InputError if the set-up's source has none.
void requireKernels(const KernelSetup& setup, const std::vector<KernelSignature>& kernels);

/// The one that the set-up names, or the only one. Throws InputError.
const KernelSignature& chosenKernel(const KernelSetup& setup, const std::vector<KernelSignature>& kernels);

/// Fills in the kernel's name, its dimensions and work-groups, and checks every setting. Throws InputError.
KernelSetup completed(KernelSetup setup, const KernelSignature& kernel);

} // namespace clscope
