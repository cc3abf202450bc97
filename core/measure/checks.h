// How a trial's output is proved right. None of this is timed.
#pragma once

#include "measure/memory.h"

namespace clscope {

struct Check {
    /// Before a visit: fresh inputs and a poisoned output.
    std::function<void()> begin;
    /// Before each sample: changes enough that the last sample's output is wrong for this one.
    std::function<void()> stamp;
    /// After each sample: the stamps, or the whole output. Throws Mismatch.
    std::function<void(bool whole)> verify;
};

/// The trial makes `to` from `from`. Each of its `commands` equal slices is stamped at both ends and in between.
Check flows(std::vector<Memory*> from, Memory* to, Formula formula = {}, std::uint64_t commands = 1);
Check copies(Memory* from, Memory* to, std::uint64_t commands = 1);
/// The trial overwrites all of `to` with `*pattern`, which gets a new seed and addend for each sample.
Check generates(Memory* to, Pattern* pattern);
/// The trial copies a source that must stay untouched, so the stamps are poison on the destination.
Check copiesAgain(Memory* from, Memory* to);
/// The trial copies one way, then the other, as `*forward` says.
Check copiesInTurn(Memory* first, Memory* second, bool* forward);

/// What a kernel that only reads or computes leaves behind: one word per work-group.
struct Checksums {
    const DeviceBuffer* sums;
    std::uint32_t* salt;     ///< changes with each sample; the kernel adds it to each sum
    std::uint64_t distinct;  ///< the sums repeat after this many
    std::uint64_t wordsEach; ///< how much work one sum is for the host
    std::function<std::uint32_t(std::uint64_t index)> expected;
};
Checksums checksumsFor(DeviceBench& bench, std::uint64_t groups);
Check sumsUp(DeviceBench& bench, const Checksums& checksums);
/// Only fills: for an input whose checksums are checked.
Check holds(Memory* memory, std::uint32_t seed);

/// The first bytes of a buffer. Blocks.
std::string fetch(DeviceBench& bench, const DeviceBuffer* buffer, Bytes size);
/// Throws Mismatch unless the buffer begins with these bytes.
void expectBytes(DeviceBench& bench, const DeviceBuffer* buffer, std::span<const std::byte> expected);
/// Copies bytes to the start of a buffer. Blocks.
void store(DeviceBench& bench, const DeviceBuffer* buffer, std::span<const std::byte> bytes);

} // namespace clscope
