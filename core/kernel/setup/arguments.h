// What a user's kernel is given: the problem's size, and each argument's setting or default.
#pragma once

#include "model/kernel_setup.h"

#include <optional>

namespace clscope {

enum class Filling {
    Random,
    Zero,
    Sums, ///< zero, and compared by its total: one partial sum for each work-group
    File,
    Same, ///< the memory of the argument that `file` names
    Null,
};

struct BufferSetting {
    Filling filling = Filling::Random;
    std::string count; ///< an expression, or an image's extents; empty for n
    std::string file;
    std::string format; ///< of an image
};

/// "zero", "random[n/4]", "file:in.bin[256]", "zero[w,h] as r/float" or just a count. Throws InputError.
BufferSetting parseBufferSetting(std::string_view text);
/// The setting of a file, as parseBufferSetting reads it.
std::string fileSettingText(const BufferSetting& setting);
/// Whether it is a buffer or an image.
bool isMemory(const KernelArgument& argument);
/// A structure's, or else the one that a number or vector is.
std::vector<StructMember> membersOf(const KernelArgument& argument);
/// What one of NAME=VALUE… gives the argument, by its name or its place from 0.
std::optional<std::string> givenFor(const Strings& settings, const KernelSignature& kernel,
                                    const KernelArgument& argument);

std::string defaultSetting(const KernelSetup& setup, const KernelSignature& kernel, const KernelArgument& argument);
/// What the user gave, or else the default.
std::string settingOf(const KernelSetup& setup, const KernelSignature& kernel, const KernelArgument& argument);

/// A buffer's or an image's, with an image's format and extents filled in. Throws InputError.
BufferSetting memorySettingOf(const KernelSetup& setup, const KernelSignature& kernel, const KernelArgument& argument);
/// The picture file that the problem takes its size from, if any.
std::string pictureOf(const KernelSetup& setup);
/// Whether one memory is given to several arguments, so that a const one may change too.
bool sharesMemory(const KernelSetup& setup);
/// Whether the problem has a size of its own, whatever sizes are asked for.
bool hasFixedSize(const KernelSetup& setup);
/// The global size that suits the kernel, as expressions.
std::string defaultGlobal(const KernelSetup& setup, const KernelSignature& kernel);
/// The bytes of the widest pixel among its images, or else element among its buffers.
Bytes widestElement(const KernelSetup& setup, const KernelSignature& kernel);
/// n, the elements that fit `size` in the kernel's widest buffer; and w, h and d, the sides of as many.
Numbers problemSize(const KernelSetup& setup, const KernelSignature& kernel, Bytes size);

/// The problem's size, the macros, and the work-group as local, lx, ly and lz.
Numbers launchValues(Numbers problem, const Configuration& configuration, const Extent& group);

/// A scalar argument's bytes; a vector gets the value in each lane. Throws InputError if it does not fit.
std::string scalarBytes(const KernelArgument& argument, double value);
/// The same from an expression, a list such as {0.01,4}, or hex:BYTES. Throws InputError.
std::string valueBytes(const KernelArgument& argument, const std::string& setting, const Numbers& values);
/// From a count of elements, or bytes:COUNT. Throws InputError.
double localBytes(const KernelArgument& argument, const std::string& setting, const Numbers& values);

/// Throws InputError if the set-up's source has none.
void requireKernels(const KernelSetup& setup, const std::vector<KernelSignature>& kernels);

/// The one that the set-up names, or the only one. Throws InputError.
const KernelSignature& chosenKernel(const KernelSetup& setup, const std::vector<KernelSignature>& kernels);

/// Throws InputError unless the settings fit the kernel.
void checkSettings(const KernelSetup& setup, const KernelSignature& kernel, const Configuration& configuration);
/// Fills in the kernel's name, its dimensions and work-groups, and checks every setting. Throws InputError.
KernelSetup completed(KernelSetup setup, const KernelSignature& kernel);

} // namespace clscope
