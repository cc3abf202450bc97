#include "measure/memory.h"

#include "measure/bench.h"
#include "model/formatted.h"

#include <utility>

namespace clscope {
namespace {

constexpr Bytes hostStep = 256 * MiB;
constexpr Bytes kernelStep = 256 * MiB;

/// Cuts the stretches so that none is longer than `limit`.
Stretches cut(const Stretches& stretches, Bytes limit)
{
    Stretches pieces;
    for (const auto& stretch : stretches)
        for (Bytes done = 0; done < stretch.size; done += limit)
            pieces.push_back({stretch.offset + done, std::min(limit, stretch.size - done), stretch.pattern});
    return pieces;
}

/// Lays as many stretches as fit into the scratch memory, calls `start` on each, waits, and calls `end` on each.
template <class Start, class End>
void inBatches(DeviceBench& bench, const Stretches& stretches, std::span<std::byte> scratch, Start start, End end)
{
    const auto pieces = cut(stretches, scratch.size());
    for (std::size_t next = 0; next < pieces.size();) {
        std::vector<std::pair<const Stretch*, std::span<std::byte>>> batch;
        for (Bytes used = 0; next < pieces.size() && used + pieces[next].size <= scratch.size(); ++next) {
            batch.emplace_back(&pieces[next], scratch.subspan(used, pieces[next].size));
            start(pieces[next], batch.back().second);
            used += roundUp(pieces[next].size, 64);
        }
        bench.queue().finish();
        for (const auto& [piece, bytes] : batch)
            end(*piece, bytes);
        bench.tick();
    }
}

/// Both pattern kernels take the same arguments first. The launch is the same size whatever the stretch.
cl::Range patternLaunch(DeviceBench& bench, const cl::Kernel& kernel, cl_mem buffer, const Stretch& stretch)
{
    const auto& pattern = stretch.pattern;
    kernel.with(buffer, cl_ulong{stretch.offset / 4}, cl_ulong{stretch.size / 4}, pattern.seed, cl_uint{pattern.floats},
                pattern.seedB, pattern.formula.multiply, pattern.formula.add, pattern.formula.scale);
    return cl::line(stretch.size / 4, std::min<std::size_t>(256, kernel.largestGroup(bench.device())));
}

} // namespace

void HostMemory::write(const Stretches& stretches)
{
    for (const auto& piece : cut(stretches, hostStep)) {
        fill({data + piece.offset, piece.size}, piece.offset, piece.pattern);
        m_bench.tick();
    }
}

void HostMemory::verify(const Stretches& stretches)
{
    for (const auto& piece : cut(stretches, hostStep)) {
        compare({data + piece.offset, piece.size}, piece.offset, piece.pattern);
        m_bench.tick();
    }
}

void RemoteMemory::write(const Stretches& stretches)
{
    inBatches(
        m_bench, stretches, m_bench.outbox(),
        [&](const Stretch& piece, std::span<std::byte> bytes) {
            fill(bytes, piece.offset, piece.pattern);
            put(piece.offset, piece.size, bytes.data());
        },
        [](const Stretch&, std::span<std::byte>) {});
}

void RemoteMemory::verify(const Stretches& stretches)
{
    inBatches(
        m_bench, stretches, m_bench.inbox(),
        [&](const Stretch& piece, std::span<std::byte> bytes) { get(piece.offset, piece.size, bytes.data()); },
        [](const Stretch& piece, std::span<std::byte> bytes) { compare(bytes, piece.offset, piece.pattern); });
}

void DeviceBuffer::put(Bytes offset, Bytes size, const void* from) const
{
    m_bench.queue().write(mem, offset, size, from);
}

void DeviceBuffer::get(Bytes offset, Bytes size, void* to) const
{
    m_bench.queue().read(mem, offset, size, to);
}

DeviceBuffer* DeviceBuffer::checkedOnDevice()
{
    m_checkedOnDevice = true;
    return this;
}

bool DeviceBuffer::suitsKernel(const Stretch& stretch) const
{
    return m_checkedOnDevice && stretch.size >= MiB && (stretch.offset | stretch.size) % 4 == 0 &&
           stretch.pattern.formula.tolerance == 0;
}

void DeviceBuffer::generate(const Stretch& stretch) const
{
    const auto& kernel = m_bench.sharedKernel("generate");
    for (const auto& piece : cut({stretch}, kernelStep))
        m_bench.queue().launch(kernel, patternLaunch(m_bench, kernel, mem, piece));
}

void DeviceBuffer::scan(const Stretch& stretch)
{
    // The verdict is the first bad word, then a receipt from the last work-item.
    const auto& kernel = m_bench.sharedKernel("scan");
    const cl_uint receipt = freshSeed();
    auto* verdict = reinterpret_cast<cl_uint*>(m_bench.inbox().data());
    verdict[0] = CL_UINT_MAX;
    verdict[1] = ~receipt;
    const auto range = patternLaunch(m_bench, kernel, mem, stretch);
    kernel.set(9, m_bench.mailbox());
    kernel.set(10, receipt);
    const auto& queue = m_bench.queue();
    queue.write(m_bench.mailbox(), 0, 8, verdict);
    queue.launch(kernel, range);
    queue.read(m_bench.mailbox(), 0, 8, verdict);
    queue.finish();
    if (verdict[0] == CL_UINT_MAX && verdict[1] == receipt)
        return;
    // The host has the last word, and finds the byte.
    RemoteMemory::verify({stretch});
    throw Mismatch(
        formatted("wrong data at offset {}: the kernel that checks it disagrees with the host", stretch.offset));
}

void DeviceBuffer::write(const Stretches& stretches)
{
    Stretches small;
    for (const auto& stretch : stretches)
        if (suitsKernel(stretch))
            generate(stretch);
        else
            small.push_back(stretch);
    RemoteMemory::write(small);
    if (small.empty())
        m_bench.queue().finish();
}

void DeviceBuffer::verify(const Stretches& stretches)
{
    Stretches small;
    for (const auto& stretch : cut(stretches, kernelStep)) {
        if (!suitsKernel(stretch)) {
            small.push_back(stretch);
            continue;
        }
        RemoteMemory::verify(std::exchange(small, {}));
        scan(stretch);
    }
    RemoteMemory::verify(small);
}

void CoarseSvm::put(Bytes offset, Bytes size, const void* from) const
{
    m_bench.queue().svmCopy(data + offset, from, size);
}

void CoarseSvm::get(Bytes offset, Bytes size, void* to) const
{
    m_bench.queue().svmCopy(to, data + offset, size);
}

} // namespace clscope
