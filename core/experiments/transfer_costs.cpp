// What a transfer costs besides its rate: setting memory up, and a badly aligned pointer.
#include "experiments/support.h"

namespace clscope {
namespace {

void touchEveryPage(const Block& block)
{
    for (Bytes at = 0; at < block.size; at += 4 * KiB)
        block.address.get()[at] = std::byte{1};
}

double furtherPageSeconds(DeviceBench& bench)
{
    constexpr std::size_t count = 4;
    bench.pool().reserve(bench, MemoryKind::Pinned, cardsPage, count);
    std::list<Block> pages;
    Samples seconds;
    while (seconds.size() < count)
        seconds.push_back(
            secondsFor([&](Stopwatch&) { touchEveryPage(pages.emplace_back(bench, MemoryKind::Pinned, cardsPage)); }));
    return median(seconds);
}

/// Drivers allocate lazily, so each sample also uses the memory: its last bytes, or every page of paged memory.
Prepare allocation(MemoryKind kind)
{
    return [=](DeviceBench& bench, const Case& point) {
        const Bytes size = point.x;
        bench.pool().reserve(bench, kind, size);
        auto* block = bench.keep<std::optional<Block>>();
        auto* memory = bench.keep<std::unique_ptr<Memory>>();
        auto* used = bench.keep<Stretch>(Stretch{size - std::min<Bytes>(size, 64), std::min<Bytes>(size, 64)});
        bench.outbox();
        Numbers metrics;
        if (kind == MemoryKind::Pinned && size >= cardsPage / 2 && !bench.sharesHostMemory())
            metrics[furtherPageMetric] = furtherPageSeconds(bench);
        return Trial{.checks = {{.stamp = [=] { used->pattern.seed = freshSeed(); },
                                 .verify = [=](bool) { (*memory)->verify({*used}); }}},
                     .before = [=] { block->reset(); },
                     .timed =
                         [=, &bench](Stopwatch&) {
                             const auto& made = block->emplace(bench, kind, size);
                             if (kind == MemoryKind::Device)
                                 *memory = std::make_unique<DeviceBuffer>(bench, size, made.buffer.get());
                             else if (kind == MemoryKind::SvmCoarse)
                                 *memory = std::make_unique<CoarseSvm>(bench, size, made.address.get());
                             else
                                 *memory = std::make_unique<HostMemory>(bench, size, made.address.get());
                             if (kind == MemoryKind::Paged || kind == MemoryKind::Pinned)
                                 touchEveryPage(made);
                             (*memory)->write({*used});
                         },
                     .metrics = metrics,
                     .alwaysCold = true};
    };
}

Prepare aligned(Direction direction)
{
    return [=](DeviceBench& bench, const Case& point) {
        const auto size = point.count("size");
        auto* device = bench.buffer(size);
        auto* host = bench.keep<HostMemory>(bench, size, bench.paged(size + 4 * KiB)->data + point.x);
        return Trial{.work = static_cast<double>(size),
                     .checks = {transfers(direction, host, device)},
                     .timed = [=, &queue = bench.queue()](Stopwatch&) {
                         enqueueTransfer(queue, direction, device->mem, 0, size, host->data);
                         queue.finish();
                     }};
    };
}

} // namespace

Experiments transferCostsExperiments()
{
    auto size = sizeParameter("The size of each transfer.");
    size.initial = MiB;
    return {{.info = {.id = "transfer.setup",
                      .title = "Setting memory up",
                      .measures = "The time to allocate each kind of memory and use it for the first time.",
                      .reading =
                          "This is paid once before the transfer rates apply, so pinning suits memory that is reused.",
                      .counting = "One allocation and its first use; releasing is not timed.",
                      .unit = "ms",
                      .headline = Headline::Last,
                      .role = role::setup},
             .variants = {{{"device-buffer", "device buffer", "clCreateBuffer, then a small write"},
                           allocation(MemoryKind::Device)},
                          {{"pin",
                            "pinned memory",
                            "clCreateBuffer with CL_MEM_ALLOC_HOST_PTR, clEnqueueMapBuffer, then a write to every page",
                            "",
                            {trait::pinned}},
                           allocation(MemoryKind::Pinned)},
                          {{"first-touch", "paged memory", "mmap, then a write to every page", "", {trait::baseline}},
                           allocation(MemoryKind::Paged)},
                          {{"svm", "coarse SVM", "clSVMAlloc, then a small clEnqueueSVMMemcpy"},
                           allocation(MemoryKind::SvmCoarse),
                           needsCoarseSvm}}},
            {.info = {.id = "transfer.alignment",
                      .title = "Host pointer alignment",
                      .measures =
                          "A transfer to or from paged memory whose address is a multiple of x and of nothing larger.",
                      .reading =
                          "A flat curve means that alignment does not matter; a step shows the alignment worth having.",
                      .counting = bytesOnce,
                      .axis = Axis::Offset,
                      .axisLabel = "Alignment",
                      .parameters = {size}},
             .points = [](DeviceBench&, const Job& job) { return doubling(job, 1, 4 * KiB); },
             .grows = false,
             .variants = {{{"h2d", "host to device", "clEnqueueWriteBuffer"}, aligned(Direction::Upload)},
                          {{"d2h", "device to host", "clEnqueueReadBuffer"}, aligned(Direction::Download)}}}};
}

} // namespace clscope
