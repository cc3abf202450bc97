#include "trace/read/memories.h"

#include <utility>

namespace clscope::trace {
namespace {

// OpenCL's cl_mem_flags.
constexpr Word anyAccess = 7;
constexpr Word readOnly = 1 << 2;
constexpr Word useHostPointer = 1 << 3;
constexpr Word allocateHostPointer = 1 << 4;
constexpr Word copyHostPointer = 1 << 5;
constexpr Word hostMayNotWrite = 1 << 8 | 1 << 9;
constexpr Word fineGrain = 1 << 10;

/// No real object is this large, and sums of them cannot overflow.
constexpr Bytes largestObject = 1024 * GiB;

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

Range LiveMemory::part(Bytes offset, Bytes size) const
{
    if (size == 0 || !range.exact)
        return {range.memory, false, range.offset, range.size};
    return {range.memory, true, range.offset + std::min(offset, largestObject), std::min(size, largestObject)};
}

Index Memories::create(const CallRecord& record, Index call)
{
    const auto action = record.info().action;
    const auto index = static_cast<Index>(m_trace.memories.size());
    const bool isImage = action == Action::CreateImage;
    const bool isObject = action <= Action::CreateView;
    const Word parentHandle = isImage ? record['P'] : record['o'];
    auto* parent = find(parentHandle);
    const Bytes size = std::min(largestObject, record['Z'] | record['z']);
    const bool onHost =
        isObject ? (record['f'] & (useHostPointer | allocateHostPointer)) != 0 : action == Action::AllocateHostUsm;
    // Another API's memory is a view with no parent, or is named among the properties.
    const bool isForeign = (action == Action::CreateView && !parent) || record['k'];
    m_trace.memories.push_back({.bytes = parent || action == Action::CreateView ? 0 : size,
                                .onHost = onHost,
                                .image = isImage,
                                .needsNoCommand = isForeign || record['f'] & (isObject ? useHostPointer : fineGrain) ||
                                                  action == Action::AllocateHostUsm ||
                                                  record.function() == Function::clSharedMemAllocINTEL,
                                .byAddress = !isObject,
                                .copiesHost = isObject && record['f'] & copyHostPointer,
                                .refusesWrites = isObject && record['f'] & hostMayNotWrite,
                                .context = contextOf(record['C']),
                                .created = call,
                                .host = record['h'],
                                .hashes = {record['H'], record['W']}});
    if (!isObject) {
        const auto kind = action == Action::AllocateSvm ? AddressKind::Svm
                          : onHost                      ? AddressKind::Pinned
                                                        : AddressKind::Usm;
        m_allocations[record.returned()] = {size, kind, index};
        m_firstAllocation = std::min(m_firstAllocation, index);
        return index;
    }
    LiveMemory memory{.index = index, .flags = record['f'], .range = {index, size > 0, 0, size ? size : largestObject}};
    // Version 1 does not say whether an image is made from a buffer.
    memory.isKnown = !isImage || record.has('P') || record.function() == Function::clCreateImage2D ||
                     record.function() == Function::clCreateImage3D;
    if (parent) {
        ++parent->references;
        ++parent->views;
        memory.parent = parentHandle;
        m_trace.memories[index].parent = parent->index;
        memory.flags |= parent->flags & ~readOnly;
        if (!(record['f'] & anyAccess))
            memory.flags |= parent->flags & readOnly;
        memory.range = parent->part(record['O'], isImage ? 0 : size);
        memory.isKnown = parent->isKnown;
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
    m_trace.memories[memory->index].wasRetained = true;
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

Index Memories::allocationAt(Word address) const
{
    const auto* allocation = rangeHolding(m_allocations, address);
    return allocation ? allocation->index : none;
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

} // namespace clscope::trace
