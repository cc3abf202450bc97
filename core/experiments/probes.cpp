#include "experiments/probes.h"

#include "model/formatted.h"

namespace clscope {
namespace {

Notes mapNotes(DeviceBench& bench, const std::string& key, const Route& route)
{
    if (bench.remember(key, [&] { return movesData(bench, route); }))
        return {};
    return {{note::zeroCopy, "Mapping moves no data on this device: the rate is that of the host's memcpy."}};
}

cl_map_flags flagsFor(Direction direction)
{
    return direction == Direction::Upload ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ;
}

} // namespace

bool movesData(DeviceBench& bench, const Route& route)
{
    const Bytes large =
        std::min(32 * MiB, std::bit_floor(std::min(bench.largestAllocation(), bench.deviceMemory() / 4)));
    const bool shared = bench.sharesHostMemory();
    const double leastExtra = static_cast<double>(large) / (shared ? 150e9 : 1000e9);
    const auto tiny = route(4 * KiB);
    const double fixedCost = median({tiny(), tiny(), tiny(), tiny(), tiny()});
    const auto timeLarge = route(large);
    // One quick try proves that nothing moves. Slow ones may be a busy host's doing, above all on a CPU device.
    for (int attempt = 0; attempt < 16; ++attempt) {
        bench.tick();
        const double extra = timeLarge() - std::min(fixedCost, 2 * tiny());
        if (extra < leastExtra)
            return false;
        if (!shared && attempt > 0 && extra > 10 * leastExtra)
            break;
    }
    return true;
}

void scribble(DeviceBench& bench, cl_mem buffer, Bytes size)
{
    std::array<std::byte, 128> pattern{};
    fill(pattern, 0, {freshSeed()});
    CL_CALL(clEnqueueFillBuffer, bench.queue().get(), buffer, pattern.data(), pattern.size(), 0, size, 0, nullptr,
            nullptr);
    bench.queue().finish();
}

Notes probeMap(DeviceBench& bench, Direction direction)
{
    return mapNotes(bench, formatted("map {}", flagsFor(direction)), [&](Bytes size) {
        return [&, size, buffer = bench.buffer(size)->mem] {
            scribble(bench, buffer, size);
            return secondsFor([&](Stopwatch&) {
                bench.queue().unmap(buffer, bench.queue().map(buffer, flagsFor(direction), size));
                bench.queue().finish();
            });
        };
    });
}

Notes probeSvmMap(DeviceBench& bench, Direction direction)
{
    return mapNotes(bench, formatted("SVM map {}", flagsFor(direction)), [&](Bytes size) {
        return [&, size, svm = bench.coarseSvm(size)] {
            svm->write({{0, size, {freshSeed()}}});
            // A driver may move pages only as the host touches them. Some are enough to show it.
            return secondsFor([&](Stopwatch&) {
                bench.queue().svmMap(svm->data, flagsFor(direction), size);
                for (volatile std::byte* at = svm->data; at < svm->data + size; at += std::min(size, 256 * KiB))
                    if (direction == Direction::Upload)
                        *at = std::byte{1};
                    else [[maybe_unused]]
                        const std::byte seen = *at;
                bench.queue().svmUnmap(svm->data);
                bench.queue().finish();
            });
        };
    });
}

} // namespace clscope
