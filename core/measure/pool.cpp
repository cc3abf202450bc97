#include "measure/pool.h"

#include "measure/bench.h"
#include "model/formatted.h"
#include "system/host.h"

#include <sys/mman.h>

namespace clscope {
namespace {

/// Left for the driver and the rest of the system.
constexpr Bytes hostHeadroom = 192 * MiB;

bool onHost(const DeviceBench& bench, MemoryKind kind)
{
    return kind != MemoryKind::Device || bench.sharesHostMemory();
}

bool onDevice(MemoryKind kind)
{
    return kind != MemoryKind::Paged && kind != MemoryKind::Pinned;
}

} // namespace

Block::Block(DeviceBench& owner, MemoryKind of, Bytes length) : bench(&owner), kind(of), size(length)
{
    auto* context = owner.context();
    if (kind == MemoryKind::Paged) {
        // Straight from the system, so that releasing it really gives it back.
        void* start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (start == MAP_FAILED)
            throw Skipped("the host cannot allocate " + formatBytes(size));
        address.reset(static_cast<std::byte*>(start), [length](void* at) { ::munmap(at, length); });
    } else if (kind == MemoryKind::Device) {
        buffer.reset(CL_MAKE(clCreateBuffer, context, CL_MEM_READ_WRITE, size, nullptr));
    } else if (kind == MemoryKind::Pinned) {
        buffer.reset(CL_MAKE(clCreateBuffer, context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size, nullptr));
        address.reset(owner.queue().map(buffer.get(), CL_MAP_READ | CL_MAP_WRITE, size),
                      [queue = owner.queue().get(), mem = buffer.get()](void* at) {
                          clEnqueueUnmapMemObject(queue, mem, at, 0, nullptr, nullptr);
                          clFinish(queue);
                      });
    } else {
        void* start = clSVMAlloc(
            context, CL_MEM_READ_WRITE | (kind == MemoryKind::SvmFine ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0), size, 0);
        if (!start)
            throw cl::ClError(CL_MEM_OBJECT_ALLOCATION_FAILURE, "clSVMAlloc");
        address.reset(static_cast<std::byte*>(start), [context](void* at) { clSVMFree(context, at); });
    }
}

Block& Pool::take(DeviceBench& bench, MemoryKind kind, Bytes size, bool fresh)
{
    const auto alike = [&](const Block& block) {
        return !block.busy && block.kind == kind && (block.bench == &bench || kind == MemoryKind::Paged);
    };
    auto best = m_blocks.end();
    for (auto block = m_blocks.begin(); block != m_blocks.end() && !fresh; ++block)
        if (alike(*block) && block->size >= size && (best == m_blocks.end() || block->size < best->size))
            best = block;
    if (best != m_blocks.end()) {
        best->busy = true;
        m_blocks.splice(m_blocks.end(), m_blocks, best);
        return *best;
    }
    if (const auto outgrown = std::ranges::find_if(m_blocks, alike); outgrown != m_blocks.end() && !fresh)
        m_blocks.erase(outgrown);
    reserve(bench, kind, size);
    if (onDevice(kind))
        m_reserved -= size; // from here on it counts as a block
    auto& block = m_blocks.emplace_back(bench, kind, size);
    block.reusable = !fresh;
    return block;
}

void Pool::reserve(DeviceBench& bench, MemoryKind kind, Bytes size, std::uint64_t count)
{
    if (kind != MemoryKind::Paged && size > bench.largestAllocation())
        throw Skipped(formatted("needs a buffer of {}; the device's largest is {}", formatBytes(size),
                                formatBytes(bench.largestAllocation())));
    const Bytes wanted = size * count;
    if (onDevice(kind))
        makeRoomOnDevice(bench, wanted);
    if (onHost(bench, kind))
        makeRoomOnHost(bench, size, wanted);
    if (onDevice(kind))
        m_reserved += wanted;
}

Bytes Pool::releaseIdle(const std::function<bool(const Block&)>& counts, const std::function<bool(Bytes)>& fits)
{
    for (;;) {
        Bytes held = 0;
        for (const auto& block : m_blocks)
            held += counts(block) ? block.size : 0;
        const auto idle =
            std::ranges::find_if(m_blocks, [&](const Block& block) { return !block.busy && counts(block); });
        if (fits(held) || idle == m_blocks.end())
            return held;
        m_blocks.erase(idle);
    }
}

void Pool::makeRoomOnDevice(const DeviceBench& bench, Bytes wanted)
{
    const Bytes room = bench.deviceMemory() / 10 * 9; // the driver and the desktop need the rest
    const Bytes beyondPool = m_reserved + wanted;
    // Idle blocks may fill only half of that, so that a driver is never pushed into evicting what a trial uses.
    const Bytes held =
        releaseIdle([&](const Block& block) { return block.bench->device() == bench.device() && onDevice(block.kind); },
                    [&](Bytes total) { return total + beyondPool <= room / 2; });
    if (held + beyondPool > room)
        throw Skipped(formatted("needs {} or more of the device's {}", formatBytes(held + beyondPool),
                                formatBytes(bench.deviceMemory())));
}

void Pool::makeRoomOnHost(const DeviceBench& bench, Bytes size, Bytes wanted)
{
    const Bytes needed = m_untouched + wanted;
    const Bytes largest = std::max(m_largest, size);
    // A discrete card's driver keeps a host copy of each mapped buffer, which the pool cannot see.
    const Bytes worthKeeping = bench.sharesHostMemory() ? 3 * largest + 64 * MiB : 2 * largest + 128 * MiB;
    releaseIdle(
        [](const Block& block) { return onHost(*block.bench, block.kind); },
        [&](Bytes total) { return total + wanted <= worthKeeping && needed + hostHeadroom <= availableMemory(); });
    if (const Bytes available = availableMemory(); needed + hostHeadroom > available)
        throw Skipped(formatted("needs {} or more of host memory; {} can be spared", formatBytes(needed),
                                formatBytes(available - std::min(available, hostHeadroom))));
    m_untouched = needed;
    m_largest = largest;
}

void Pool::recycle()
{
    m_blocks.remove_if([](const Block& block) { return !block.reusable; });
    for (auto& block : m_blocks)
        block.busy = false;
    m_untouched = m_reserved = 0;
}

void Pool::clear(const DeviceBench* bench)
{
    m_blocks.remove_if([&](const Block& block) { return !bench || block.bench == bench; });
}

} // namespace clscope
