// Stretches of a memory, kept by where they start.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

/// Data of up to this size may well be a flag or a count, which the host sets afresh, and which is equal by chance.
inline constexpr Bytes fewBytes = 512;

/// Visits the entries of a map by offset that overlap the range, and erases those for which `visit` is true.
template <class Map, class Visit>
void overlapping(Map& parts, const Range& range, Visit visit)
{
    auto one = parts.upper_bound(range.offset);
    if (one != parts.begin() && std::prev(one)->first + std::prev(one)->second.size > range.offset)
        --one;
    while (one != parts.end() && one->first < range.offset + range.size)
        one = visit(one->first, one->second) ? parts.erase(one) : std::next(one);
}

} // namespace clscope::trace
