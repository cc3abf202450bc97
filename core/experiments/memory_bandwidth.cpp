// The bandwidth of the device's caches and memory, with the kernel shape that suits the device.
#include "experiments/support.h"

namespace clscope {
namespace {

struct Operation {
    const char* name;
    unsigned buffers;
};

constexpr Operation reading{"read", 1};

/// rusticl on llvmpipe silently ends a work-item's loops after 65,535 steps.
constexpr std::uint64_t longestLoop = 60000;

struct Shape {
    unsigned width;    ///< words in a vector
    unsigned accesses; ///< vectors per work-item and step
    unsigned local;    ///< 1 gives each work-item a long block of its own, as CPUs like
    unsigned steps = 1;
    bool streaming = false;

    std::string text() const
    {
        if (local == 1)
            return fmt::format("a block per work-item, in {} of {}-byte {}accesses", counted(accesses, "stream"),
                               4 * width, streaming ? "non-temporal " : "");
        return fmt::format("interleaved, {} × {} bytes per work-item, work-groups of {}", accesses * steps, 4 * width,
                           local);
    }
};

/// The first is the fixed shape.
const std::vector<Shape> interleavedShapes{{4, 8, 256},    {4, 1, 256},    {4, 2, 256}, {4, 4, 256}, {4, 8, 256, 4},
                                           {4, 4, 256, 4}, {4, 2, 256, 4}, {4, 8, 128}, {4, 4, 128}, {4, 2, 128},
                                           {4, 1, 128},    {4, 8, 64},     {4, 1, 1024}};
const std::vector<Shape> blockShapes{{4, 8, 256}, {16, 1, 1},          {16, 2, 1},          {16, 4, 1},
                                     {16, 8, 1},  {16, 1, 1, 1, true}, {16, 4, 1, 1, true}, {4, 1, 1}};

/// How a shape covers buffers of some size.
struct Layout {
    const cl::Kernel* kernel = nullptr;
    std::uint64_t local = 1, steps = 1, tiles = 0, groups = 0, rounds = 1;
    Bytes tileSize = 0;
};

/// Covers a small set again and again until there is `traffic` enough to time.
Layout layOut(Bench& bench, const Operation& operation, const Shape& shape, Bytes size, Bytes traffic)
{
    Layout layout{bench.kernel(fmt::format("{}_{}", operation.name, shape.accesses), "bandwidth.cl",
                               fmt::format("-DWIDTH={} -DSTREAMING={:d}", shape.width, shape.streaming))};
    const Bytes stepSize = Bytes{4} * shape.width * shape.accesses;
    const auto repeats = std::max<Bytes>(1, traffic / size);
    if (shape.local == 1) {
        // Repeating a block is right only if all blocks are in work at once. Otherwise more of them share the load
        // better.
        const auto steps = size / stepSize;
        const Bytes units = bench.computeUnits();
        layout.steps = steps / (repeats > 1 ? units : units * 8 * divideUp(steps + 1, units * 8 * longestLoop));
        layout.rounds = repeats;
    } else {
        layout.local = std::min<std::uint64_t>(bench.groupSize(*layout.kernel, shape.local),
                                               std::bit_floor(std::max<Bytes>(1, size / stepSize / shape.steps)));
        layout.steps = shape.steps;
    }
    layout.tileSize = stepSize * layout.local * layout.steps;
    layout.groups = layout.tiles = layout.tileSize ? size / layout.tileSize : 0;
    if (shape.local > 1 && layout.tiles > 0) {
        // A group that repeated its own tile would never leave the first cache, unless the whole set fits there.
        const auto copies =
            size <= 64 * KiB ? std::min(repeats, divideUp(Bytes{16} * bench.computeUnits(), layout.tiles)) : repeats;
        layout.groups *= copies;
        layout.rounds = repeats / copies;
    }
    return layout;
}

using Buffers = std::vector<DeviceBuffer*>;

Trial streamThrough(Bench& bench, const Operation& operation, const Shape& shape, const Buffers& whole, Bytes traffic)
{
    const auto layout = layOut(bench, operation, shape, whole.front()->size(), traffic);
    const auto buffers = mapped(whole, [&](const DeviceBuffer* buffer) {
        return bench.keep<DeviceBuffer>(bench, layout.tiles * layout.tileSize, buffer->mem)->checkedOnDevice();
    });
    const auto word = [](std::uint64_t number) { return static_cast<cl_uint>(number); };
    const bool block = shape.local == 1;
    const bool reads = operation.name == std::string_view(reading.name);
    const bool signs = reads || layout.groups > layout.tiles;
    auto checksums = checksumsFor(bench, signs ? layout.groups : 1);
    checksums.distinct = 1;
    checksums.expected = [](std::uint64_t) { return 0U; };
    const auto* kernel = &layout.kernel->with(
        word(layout.tiles), word(layout.steps), word(block ? 1 : layout.local * shape.accesses),
        word(block ? layout.steps : layout.local), word(layout.rounds), cl_uint{0}, *checksums.sums);
    for (cl_uint i = 0; i < buffers.size(); ++i)
        kernel->set(8 + i, *buffers[i]);

    std::vector<Check> checks;
    Pattern* pattern = nullptr;
    if (reads) {
        const auto seed = freshSeed();
        checksums.distinct = layout.tiles;
        checksums.wordsEach = layout.tileSize / 4;
        checksums.expected = [=, words = checksums.wordsEach](std::uint64_t tile) {
            return word(layout.rounds) * sumOfWords(seed, tile * words, words);
        };
        checks = {holds(buffers[0], seed)};
    } else if (buffers.size() == 1) {
        checks = {generates(buffers[0], pattern = bench.keep<Pattern>())};
    } else {
        checks = {
            flows({buffers.begin(), buffers.end() - 1}, buffers.back(), {.scale = buffers.size() == 3 ? 2.0F : 0})};
    }
    if (signs)
        checks.push_back(sumsUp(bench, checksums));
    const auto bind = [=] {
        kernel->set(7, *checksums.salt);
        if (pattern) {
            kernel->set(9, pattern->seed);
            kernel->set(10, pattern->formula.add);
        }
    };
    return {.work = static_cast<double>(layout.groups * layout.tileSize * layout.rounds * buffers.size()),
            .checks = checks,
            .timed = launchOf(bench, kernel, cl::line(layout.groups * layout.local, layout.local), bind)};
}

Buffers filledBuffers(Bench& bench, unsigned count, Bytes size, const std::string& purpose)
{
    Buffers buffers;
    while (buffers.size() < count)
        buffers.push_back(bench.buffer(size)->checkedOnDevice());
    // A race must not run on untouched pages, or on floats that are slow to add.
    bench.remember("filled for " + purpose, [&] {
        for (auto* buffer : buffers)
            buffer->write({{0, size, {freshSeed(), true}}});
        return true;
    });
    return buffers;
}

struct Preference {
    bool blocks;
    Bytes traffic; ///< what keeps the device busy for most of a millisecond
};

/// One short race between the two layouts spares every point the shapes of the loser.
const Preference& preferenceOf(Bench& bench, const Job& job)
{
    return bench.remember("memory preference", [&] {
        const auto buffers = filledBuffers(
            bench, 1, workingSet(bench, job, bench.sharesHostMemory() ? 8 * MiB : 64 * MiB), "preference");
        const auto secondsPerByte = [&](const Shape& shape) {
            const auto trial = streamThrough(bench, reading, shape, buffers, 0);
            timeOnce(trial.timed); // pays for building
            return steadySeconds(trial.timed) / trial.work;
        };
        const double interleaved = secondsPerByte(interleavedShapes.front());
        // Each compute unit needs blocks of its own.
        const bool fitsBlocks = buffers[0]->size() / bench.computeUnits() >= 8 * KiB;
        const double blocks = fitsBlocks ? secondsPerByte({4, 4, 1}) : interleaved;
        return Preference{blocks < interleaved,
                          std::bit_floor(static_cast<Bytes>(8e-4 / std::min(blocks, interleaved)))};
    });
}

Prepare bandwidth(Operation operation)
{
    return [=](Bench& bench, const Case& point) {
        if (point.x < KiB)
            throw Skipped("needs a working set of at least 1 KiB");
        const auto preference = preferenceOf(bench, point.job);
        const Bytes size = wholeWords(point.x / operation.buffers);
        const Bytes traffic = preference.traffic / operation.buffers;
        auto shapes = preference.blocks ? blockShapes : interleavedShapes;
        // Besides the fixed shape, those that cover nearly all of the set and have something to offer.
        shapes.erase(std::remove_if(shapes.begin() + 1, shapes.end(),
                                    [&](const Shape& shape) {
                                        if (shape.streaming && operation.name == std::string_view(reading.name))
                                            return true;
                                        const auto layout = layOut(bench, operation, shape, size, traffic);
                                        return layout.tiles * layout.tileSize < size / 10 * 9;
                                    }),
                     shapes.end());
        const auto buffers = filledBuffers(bench, operation.buffers, size, fmt::format("{} {}", operation.name, size));
        auto trial = fastestOf(bench, point, mapped(shapes, &Shape::text), [=, &bench](std::size_t i) {
            return streamThrough(bench, operation, shapes[i], buffers, traffic);
        });
        append(trial.notes, cacheNotes(bench, point.x));
        return trial;
    };
}

Points workingSets(Bench& bench, const Job& job)
{
    const Bytes past = uncachedSize(bench, job);
    auto sizes = isBrief(job) ? geometric(64 * KiB, 16 * MiB, 16) : presetSizes(bench, job);
    std::erase_if(sizes, [&](Bytes size) { return size < 16 * KiB || size >= past; });
    sizes.push_back(past);
    return sizes;
}

} // namespace

Experiments memoryBandwidthExperiments()
{
    return {
        {.info =
             {.id = "memory.bandwidth",
              .title = "Memory bandwidth",
              .measures =
                  "How fast kernels stream through a working set, from one that fits the caches to one far past them.",
              .reading = "The right-hand end is the memory's bandwidth, and the plateaus before it are the caches'.",
              .counting = bytesBothWays,
              .axisLabel = "Working set",
              .headline = Headline::Uncached,
              .role = role::memoryBandwidth,
              .listsVariants = true,
              .parameters = {tuneParameter()}},
         .points = workingSets,
         .effort = 2,
         .variants = {{{"read", "read", "sum += a[i]"}, bandwidth(reading)},
                      {{"write", "write", "a[i] = f(i)"}, bandwidth({"write", 1})},
                      {{"copy", "copy", "b[i] = a[i]"}, bandwidth({"copy", 2})},
                      {{"triad", "triad", "c[i] = a[i] + 2 × b[i]"}, bandwidth({"triad", 3})}}}};
}

} // namespace clscope
