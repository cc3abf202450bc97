// Transfers between host and device, and the host's own copy as a yardstick.
#include "experiments/probes.h"

#include "measure/tuning.h"
#include "model/formatted.h"
#include "system/host.h"

#include <charconv>
#include <numeric>

namespace clscope {
namespace {

/// A larger download outgrows the part of the cache that a card may write into.
constexpr Bytes largestRead = 16 * MiB;

/// Moves `commands` slices of `size` bytes each.
using Move = std::function<void(cl_mem buffer, std::byte* host, Bytes size, std::uint64_t commands)>;

/// An idle link slows down, so it is read while it is still warm.
void noteLink(const DeviceBench& bench, Numbers& metrics)
{
    if (!bench.properties().contains("PCIE_LINK_SPEED"))
        return;
    const auto link = pciProperties(bench.properties().text("PCI_ADDRESS"));
    const auto speed = link.text("PCIE_LINK_SPEED");
    std::from_chars(speed.data(), speed.data() + speed.size(), metrics[linkSpeedMetric]);
    metrics[linkWidthMetric] = static_cast<double>(link.number("PCIE_LINK_WIDTH"));
}

/// A driver may copy a download past the host's caches, and a card may write it straight into one.
double firstReadingOf(const cl::Queue& queue, cl_mem buffer, std::byte* host, Bytes size)
{
    const std::span words(reinterpret_cast<const std::uint64_t*>(host), size / sizeof(std::uint64_t));
    Samples seconds;
    while (seconds.size() < 2) {
        queue.read(buffer, 0, size, host);
        queue.finish();
        seconds.push_back(secondsFor([&](Stopwatch&) {
            [[maybe_unused]] const volatile auto sum = std::reduce(words.begin(), words.end(), std::uint64_t{0});
        }));
    }
    return seconds.back();
}

/// The two ends of a point's transfers.
struct Ends {
    Ends(DeviceBench& bench, const Case& point, bool isPinned)
        : device(bench.buffer(point.x * point.count("depth"))),
          host(isPinned ? bench.pinned(device->size()) : bench.paged(device->size())), pinned(isPinned)
    {
    }

    DeviceBuffer* device;
    HostMemory* host;
    bool pinned;
};

Trial transferTrial(DeviceBench& bench, const Case& point, Direction direction, const Ends& ends, const Move& move)
{
    const auto depth = point.count("depth");
    return {.work = static_cast<double>(ends.device->size()),
            .checks = {transfers(direction, ends.host, ends.device, depth)},
            .timed = [=, size = point.x, &bench](Stopwatch& watch) {
                move(ends.device->mem, ends.host->data, size, depth);
                watch.stop();
                if (ends.pinned && size >= 16 * MiB)
                    noteLink(bench, watch.metrics);
            }};
}

Prepare direct(Direction direction, bool pinned)
{
    return [=](DeviceBench& bench, const Case& point) {
        const Ends ends(bench, point, pinned);
        auto trial = transferTrial(
            bench, point, direction, ends,
            [direction, &queue = bench.queue()](cl_mem buffer, std::byte* host, Bytes size, std::uint64_t commands) {
                for (Bytes at = 0; at < size * commands; at += size)
                    enqueueTransfer(queue, direction, buffer, at, size, host + at);
                queue.finish();
            });
        if (direction == Direction::Download && point.count("depth") == 1 && point.x <= largestRead &&
            !bench.sharesHostMemory())
            trial.metrics[firstReadingMetric] =
                firstReadingOf(bench.queue(), ends.device->mem, ends.host->data, point.x);
        return trial;
    };
}

Prepare throughMap(Direction direction, bool pinned)
{
    return [=](DeviceBench& bench, const Case& point) {
        return transferTrial(
            bench, point, direction, Ends(bench, point, pinned),
            [direction, &queue = bench.queue()](cl_mem buffer, std::byte* host, Bytes size, std::uint64_t commands) {
                transferMapped(queue, direction, buffer, size * commands, host, commands);
                queue.finish();
            });
    };
}

std::string describe(const StagedTransfer::Settings& settings)
{
    if (settings.threads == 0)
        return "Staging does not pay at this size, so the transfer is left to the driver.";
    return formatted("Fastest staging: {}, {} chunks{}, {}.", counted(settings.threads, "thread"),
                     formatBytes(settings.chunk),
                     settings.firstChunk ? " tapering to " + formatBytes(settings.firstChunk) : "",
                     settings.streamingStores ? "streaming stores"
                     : settings.sharedCache   ? "stores to the shared cache"
                                              : "ordinary stores");
}

Prepare staged(Direction direction)
{
    return [=](DeviceBench& bench, const Case& point) {
        const auto depth = point.count("depth");
        const Bytes size = point.x;
        auto* device = bench.buffer(size * depth);
        auto* host = bench.paged(size * depth);
        auto* mover = &bench.staged();
        // Untouched pages would all be the same page of zeros, and fool the tuning.
        const auto settings = bench.remember(formatted("staging {} {}", direction == Direction::Upload, size), [&] {
            host->write({{0, size, {freshSeed()}}});
            return mover->tune(direction, device->mem, 0, host->data, size);
        });
        return Trial{.work = static_cast<double>(size * depth),
                     .checks = {transfers(direction, host, device, depth)},
                     .timed =
                         [=](Stopwatch&) {
                             for (Bytes at = 0; at < size * depth; at += size)
                                 mover->transfer(direction, device->mem, at, host->data + at, size, settings);
                         },
                     .notes = {{note::shape, describe(settings)}},
                     .metrics = {{stagingThreadsMetric, settings.threads}}};
    };
}

/// These curves are what most runs are for, so the standard preset takes them to its largest size.
bool standardKeepsAll(const Job& job, std::uint64_t)
{
    return job.preset == Preset::Standard;
}

Experiment oneWay(Direction direction)
{
    const bool up = direction == Direction::Upload;
    const std::string command = up ? "clEnqueueWriteBuffer" : "clEnqueueReadBuffer";
    const auto mapping = formatted("clEnqueueMapBuffer with {}, memcpy, clEnqueueUnmapMemObject",
                                   up ? "CL_MAP_WRITE_INVALIDATE_REGION" : "CL_MAP_READ");
    const std::string pinning =
        "once, clCreateBuffer with CL_MEM_ALLOC_HOST_PTR and clEnqueueMapBuffer for the host memory; then ";
    const Strings pinned{trait::pinned, trait::ownAllocation};
    const auto probe = [=](DeviceBench& bench) { return probeMap(bench, direction); };
    return {
        .info = {.id = up ? "transfer.h2d" : "transfer.d2h",
                 .title = up ? "Host to device" : "Device to host",
                 .measures = formatted("How fast data gets from {}, from the first call until it is usable.",
                                       up ? "host memory into a device buffer" : "a device buffer into host memory"),
                 .reading = "Small sizes show each route's fixed cost, and large ones its peak: pinned memory should "
                            "reach the link's limit.",
                 .counting = bytesOnce,
                 .role = up ? role::upload : role::download,
                 .parameters = {{.name = "depth",
                                 .help = "Non-blocking commands per sample, or memcpys per map.",
                                 .initial = 1,
                                 .least = 1,
                                 .most = 256}}},
        .essential = standardKeepsAll,
        .effort = 3,
        .variants = {{{"paged-direct", "paged, direct", command, "", {trait::baseline}}, direct(direction, false)},
                     {{"paged-mapped", "paged, mapped", mapping}, throughMap(direction, false), needsOpenCl12, probe},
                     {{"pinned-direct", "pinned, direct", pinning + command, "", pinned}, direct(direction, true)},
                     {{"pinned-mapped", "pinned, mapped", pinning + mapping, "", pinned},
                      throughMap(direction, true),
                      needsOpenCl12,
                      probe},
                     {{"paged-staged", "paged, staged",
                       formatted("StagedTransfer::{}: threads copy chunks through pinned buffers, each moved by {}",
                                 up ? "upload" : "download", command)},
                      staged(direction)}}};
}

Trial duplex(DeviceBench& bench, const Case& point)
{
    const Bytes size = point.x;
    auto* target = bench.buffer(size);
    auto* origin = bench.buffer(size);
    auto* outgoing = bench.pinned(size);
    auto* incoming = bench.pinned(size);
    // Fed in turn, neither direction runs ahead and then leaves the other alone on the link.
    const auto inChunksOf = [=, &up = bench.queue(0), &down = bench.queue(1)](Bytes chunk) -> Timed {
        return [=, &up, &down](Stopwatch&) {
            for (Bytes at = 0; at < size; at += chunk) {
                up.write(target->mem, at, std::min(chunk, size - at), outgoing->data + at);
                up.flush();
                down.read(origin->mem, at, std::min(chunk, size - at), incoming->data + at);
                down.flush();
            }
            up.finish();
            down.finish();
        };
    };
    std::vector<Bytes> chunks{size};
    for (const Bytes chunk : {8 * MiB, 32 * MiB})
        if (4 * chunk <= size && !bench.sharesHostMemory())
            chunks.push_back(chunk);
    const Bytes chunk =
        chunks[race(bench, formatted("duplex {}", size), mapped(chunks, [&](Bytes tried) -> std::function<double()> {
                        return [=] { return secondsFor(inChunksOf(tried)); };
                    }))];
    return {.work = 2.0 * static_cast<double>(size),
            .checks = {copies(outgoing, target), copies(origin, incoming)},
            .timed = inChunksOf(chunk),
            .notes = {{note::shape, chunk == size ? "Each direction is one command."
                                                  : "Fastest in chunks of " + formatBytes(chunk) +
                                                        ", fed to both directions in turn."}}};
}

Trial hostCopy(DeviceBench& bench, const Case& point)
{
    auto* from = bench.paged(point.x);
    auto* to = bench.paged(point.x);
    return {.work = static_cast<double>(point.x), .checks = {copies(from, to)}, .timed = [=](Stopwatch&) {
                std::memcpy(to->data, from->data, from->size());
            }};
}

} // namespace

Experiments transferExperiments()
{
    return {
        oneWay(Direction::Upload),
        oneWay(Direction::Download),
        {.info = {.id = "transfer.duplex",
                  .title = "Both directions at once",
                  .measures = "An upload and a download of the same size, from pinned memory on two queues.",
                  .reading =
                      "A sum well above the one-way rate means that the device has a copy engine for each direction.",
                  .counting = "The sum of both directions; each byte counts once.",
                  .role = role::duplex,
                  .method = 2},
         .essential = standardKeepsAll,
         .effort = 2,
         .variants = {{{"pinned-direct", "pinned, direct",
                        "clEnqueueWriteBuffer and clEnqueueReadBuffer on two queues"},
                       duplex}}},
        {.info = {.id = "transfer.host",
                  .title = "The host's own copy",
                  .measures = "One thread's memcpy between two blocks of ordinary memory.",
                  .reading =
                      "A route that includes one memcpy cannot beat this curve, whose steps are the host's caches.",
                  .counting = bytesOnce},
         .variants = {{{"memcpy", "memcpy", "memcpy"}, hostCopy}}}};
}

} // namespace clscope
