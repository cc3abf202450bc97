// The numbers within a user's buffer, whatever its elements are: reading them, drawing them, finding those that differ.
#pragma once

#include "kernel/setup/arguments.h"

#include <cstring>
#include <span>

namespace clscope {

struct Lane {
    Bytes offset = 0;
    Bytes size = 1;
    bool floating = false;
    bool isSigned = false;
};

/// The lanes repeat after `period` bytes. Padding belongs to none.
struct LaneLayout {
    Bytes period = 1;
    std::vector<Lane> lanes{Lane()};
    double slack = 0; ///< how far integers may differ: a normalised image may round either way
};

LaneLayout layoutOf(const KernelArgument& argument);
double numberAt(const Lane& lane, const std::byte* at);
/// Floats lie from 0.5 to 1. Integers lie below `limit`, so that they are safe as indices, and are never negative.
/// `offset` is where the bytes lie in their buffer.
void drawNumbers(const LaneLayout& layout, std::span<std::byte> bytes, std::uint32_t seed, std::uint64_t limit,
                 Bytes offset = 0);
/// Gives each drawn float either sign, and a size from 0.5 to 512.
void widenFloats(const LaneLayout& layout, std::span<std::byte> bytes, std::uint32_t seed);

/// Calls visit(offset, lane) for each lane whose bits differ, until that returns false.
template <class Visit>
void forEachDifference(const LaneLayout& layout, const std::byte* a, const std::byte* b, Bytes size, Visit visit)
{
    const Bytes chunk = roundUp(4 * KiB, layout.period);
    for (Bytes start = 0; start < size; start += chunk) {
        const Bytes end = std::min(start + chunk, size);
        for (Bytes element = std::memcmp(a + start, b + start, end - start) == 0 ? end : start; element < end;
             element += layout.period)
            for (const auto& lane : layout.lanes) {
                const Bytes at = element + lane.offset;
                if (at + lane.size > size)
                    return;
                // A comparison of known size is one instruction.
                const bool same = (lane.size == 4   ? std::memcmp(a + at, b + at, 4)
                                   : lane.size == 1 ? a[at] != b[at]
                                                    : std::memcmp(a + at, b + at, lane.size)) == 0;
                if (!same && !visit(at, lane))
                    return;
            }
    }
}

} // namespace clscope
