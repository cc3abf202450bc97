#include "trace/read/memories.h"

#include <utility>

namespace clscope::trace {
namespace {

// OpenCL's cl_mem_flags.
constexpr Word readOnly = 1 << 2;
constexpr Word useHostPointer = 1 << 3;
constexpr Word allocateHostPointer = 1 << 4;
constexpr Word copyHostPointer = 1 << 5;
constexpr Word fineGrain = 1 << 10;

/// No real object is this large, and sums of them cannot overflow.
constexpr Bytes largestObject = 1024 * GiB;

/// Of one buffer, whose last uploads are remembered.
constexpr std::size_t mostParts = 16;

/// The entry of a map by start whose range holds the address, or null.
template <class Map>
const typename Map::mapped_type* rangeHolding(const Map& ranges, Word address)
{
    auto after = ranges.upper_bound(address);
    if (after == ranges.begin())
        return nullptr;
    --after;
    return address - after->first < after->second.size ? &after->second : nullptr;
}

} // namespace

bool LiveMemory::isPinned() const
{
    return flags & allocateHostPointer;
}

bool LiveMemory::kernelsMayWrite() const
{
    return !(flags & readOnly);
}

Index Memories::create(const CallRecord& record, Index call)
{
    const auto action = record.info().action;
    const auto index = static_cast<Index>(m_trace.memories.size());
    const bool isImage = action == Action::CreateImage;
    const bool isObject = action <= Action::CreateView;
    const Bytes size = std::min(largestObject, isImage ? record.extra(0) : record['z']);
    const bool onHost =
        isObject ? (record['f'] & (useHostPointer | allocateHostPointer)) != 0 : action == Action::AllocateHostUsm;
    m_trace.memories.push_back(
        {.bytes = size,
         .onHost = onHost,
         .image = isImage,
         .needsNoCommand = record['f'] & fineGrain || action == Action::AllocateHostUsm ||
                           static_cast<Function>(record.head().kind) == Function::clSharedMemAllocINTEL,
         .copiesHost = isObject && record['f'] & copyHostPointer,
         .created = call});
    if (!isObject) {
        const auto kind = action == Action::AllocateSvm ? AddressKind::Svm
                          : onHost                      ? AddressKind::Pinned
                                                        : AddressKind::Usm;
        m_allocations[record.returned()] = {size, kind, index};
        return index;
    }
    LiveMemory memory{.index = index,
                      .flags = record['f'],
                      .isAliased = action == Action::CreateView || record['f'] & useHostPointer};
    if (auto* parent = find(record['o'])) {
        parent->isAliased = true;
        ++parent->references;
        ++parent->views;
        memory.parent = record['o'];
        m_trace.memories[index].parent = parent->index;
        memory.flags |= parent->flags;
    }
    m_objects[record.returned()] = memory;
    return index;
}

Index Memories::retain(Word handle)
{
    auto* memory = find(handle);
    if (!memory)
        return none;
    ++memory->references;
    return memory->index;
}

Index Memories::release(Word handle, Index call)
{
    auto* memory = find(handle);
    if (!memory)
        return none;
    const auto index = memory->index;
    // A damaged trace may chain views without end, so this is no recursion.
    while (memory && --memory->references == 0) {
        m_trace.memories[memory->index].released = call;
        m_objects.erase(std::exchange(handle, memory->parent));
        if ((memory = find(handle)))
            --memory->views;
    }
    if (memory)
        m_trace.memories[memory->index].outlivesItsHandle = memory->references == memory->views;
    return index;
}

Index Memories::free(Word address, Index call)
{
    const auto freed = m_allocations.extract(address);
    if (!freed)
        return none;
    m_trace.memories[freed.mapped().index].released = call;
    return freed.mapped().index;
}

LiveMemory* Memories::find(Word handle)
{
    const auto found = m_objects.find(handle);
    return found == m_objects.end() ? nullptr : &found->second;
}

AddressKind Memories::kindOf(Word address) const
{
    if (const auto* allocation = rangeHolding(m_allocations, address))
        return allocation->kind;
    const auto* mapping = rangeHolding(m_mappings, address);
    return mapping && mapping->pinned ? AddressKind::Pinned : AddressKind::Paged;
}

void Memories::map(Word address, Mapping mapping)
{
    m_mappings.emplace(address, mapping);
}

std::optional<Memories::Mapping> Memories::unmap(Word address)
{
    const auto mapping = m_mappings.extract(address);
    return mapping ? std::optional(mapping.mapped()) : std::nullopt;
}

void Memories::upload(LiveMemory& memory, const CallRecord& record, Index command)
{
    // A region of pixels or rows may lie anywhere in it.
    LiveMemory::Upload now{std::min(record['a'], largestObject),
                           record['z'] ? std::min(record['z'], largestObject) : largestObject, record.extra(0), m_era,
                           record.extra(1)};
    m_trace.commands[command].hashedWhole = now.wholeHash != 0;
    const auto last = std::ranges::find_if(memory.holds, [&](const LiveMemory::Upload& one) {
        return std::tie(one.offset, one.size, one.sampledHash, one.era) ==
               std::tie(now.offset, now.size, now.sampledHash, now.era);
    });
    if (last == memory.holds.end() || memory.isAliased) {
        std::erase_if(memory.holds, [&](const LiveMemory::Upload& one) {
            return one.offset < now.offset + now.size && now.offset < one.offset + one.size;
        });
        if (now.sampledHash != 0 && memory.holds.size() < mostParts)
            memory.holds.push_back(std::move(now));
        return;
    }
    if (now.wholeHash && last->wholeHash && now.wholeHash != last->wholeHash) {
        // The data changes where the samples do not look, so what they have said since was no evidence either.
        memory.samplesMislead = true;
        for (const auto earlier : last->unconfirmed)
            m_trace.commands[earlier].repeatsUpload = false;
    }
    if (now.wholeHash && last->wholeHash)
        last->unconfirmed.clear();
    else
        last->unconfirmed.push_back(command);
    last->wholeHash = now.wholeHash ? now.wholeHash : last->wholeHash;
    m_trace.commands[command].repeatsUpload = !memory.samplesMislead;
}

} // namespace clscope::trace
