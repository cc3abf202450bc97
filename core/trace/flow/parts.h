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

/// Takes the range out of the entries, and keeps what lies on either side. `visit` sees each before it is cut.
template <class Map, class Visit>
void cutOut(Map& parts, const Range& range, Visit visit)
{
    const Bytes end = range.offset + range.size;
    Map rests;
    overlapping(parts, range, [&](Bytes start, auto& one) {
        visit(start, one);
        if (start < range.offset)
            (rests[start] = one).size = range.offset - start;
        if (start + one.size > end)
            (rests[end] = one).size = start + one.size - end;
        return true;
    });
    parts.merge(rests);
}

} // namespace clscope::trace
