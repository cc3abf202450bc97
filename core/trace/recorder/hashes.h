// Hashes of transferred data, by which the reader follows it. Reading every byte is dear, so that is rationed.
#pragma once

#include "trace/recorder/output.h"

namespace clscope::recorder {

/// Never 0, which stands for no hash. It is the same in every process.
Word hashOf(const void* bytes, std::size_t size, Word seed = 0);

/// SVM and USM may not be readable by the host, so they are not hashed.
void addDeviceAddresses(Word first, Word size);
void removeDeviceAddresses(Word first);
/// On a CPU a transfer is itself a pass over the bytes, so a hash weighs less beside it, and more are taken.
void hashGenerously();

enum class Crossing { Upload, Download };

/// Where the host has a transfer's bytes. All but a rectangle's or an image's are one row.
struct HostRows {
    Word first;
    Word width;
    Word height = 1;
    Word depth = 1;
    Word rowPitch = width;
    Word slicePitch = rowPitch * height;

    Word count() const { return height * depth; }
    const char* operator[](Word row) const
    {
        return reinterpret_cast<const char*>(first + row / height * slicePitch + row % height * rowPitch);
    }
    Word end() const { return first + (depth - 1) * slicePitch + (height - 1) * rowPitch + width; }
};

struct HostData {
    HostRows rows;
    /// A record does not say where rows go on the device, or in what shape, so this hash of that goes into theirs.
    Word place = 0;
};

/// A hash of samples. And one of every byte for data that seems to have crossed before, or to be about to cross again:
/// the first times, ever more seldom after that, and whenever there is time to spare. Their key is never stored.
std::array<Word, 2> hashesOf(Crossing crossing, std::uint32_t site, const HostRows& rows, Word buffer = 0);

} // namespace clscope::recorder
