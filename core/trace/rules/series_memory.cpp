#include "trace/rules/series_memory.h"

namespace clscope::trace {

void SeriesMemory::add(const Binding& launch)
{
    for (std::size_t place = 0; place < launch.reads.size(); ++place) {
        const auto& range = launch.reads[place];
        const Use use{range, place, contains(launch.writes, range)};
        auto& uses = m_memories[range.memory];
        uses.byExtent.try_emplace({range.offset, range.size}, use).first->second.writes |= use.writes;
        uses.largest = std::max(uses.largest, range.size);
        uses.anyWrites |= use.writes;
    }
}

/// Among the uses that overlap the range, where either side writes.
template <class Predicate>
bool SeriesMemory::anyConflict(const Range& range, bool writes, Predicate holds) const
{
    const auto found = m_memories.find(range.memory);
    if (found == m_memories.end() || !(writes || found->second.anyWrites))
        return false;
    const auto& uses = found->second;
    return std::any_of(uses.byExtent.lower_bound({range.offset - std::min(range.offset, uses.largest), 0}),
                       uses.byExtent.lower_bound({range.offset + range.size, 0}), [&](const auto& entry) {
                           const Use& use = entry.second;
                           return (writes || use.writes) && use.range.overlaps(range) && holds(use);
                       });
}

bool SeriesMemory::isShifted(const Binding& launch) const
{
    return std::ranges::any_of(launch.reads, [&](const Range& range) {
        return anyConflict(range, contains(launch.writes, range),
                           [&](const Use& use) { return use.range.offset != range.offset; });
    });
}

bool SeriesMemory::changesRoles(const Binding& launch) const
{
    return std::ranges::any_of(launch.reads, [&](const Range& range) {
        return anyConflict(range, contains(launch.writes, range), [&](const Use& use) {
            return use.place >= launch.reads.size() || launch.reads[use.place] != range;
        });
    });
}

bool SeriesMemory::mayWrite(const Range& range) const
{
    return anyConflict(range, false, [](const Use&) { return true; });
}

} // namespace clscope::trace
