// The bandwidth of the device's caches and memory, with the kernel shape that suits the device.
#include "experiments/support.h"

#include "model/formatted.h"

namespace clscope {
namespace {

enum class Access { Read, Write, Copy, Triad };

struct Operation {
    Access access;
    const char* name; ///< of its kernels in bandwidth.cl
    unsigned buffers;
};

constexpr Operation reading{Access::Read, "read", 1};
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
            return formatted("a block per work-item, in {} of {}-byte {}accesses", counted(accesses, "stream"),
                             4 * width, streaming ? "non-temporal " : "");
        return formatted("interleaved, {} × {} bytes per work-item, work-groups of {}", accesses * steps, 4 * width,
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

/// For CPUs: each work-item streams through a long block of its own.
void layOutBlocks(Layout& layout, Bytes computeUnits, Bytes size, Bytes stepSize, std::uint64_t repeats)
{
    // Repeating a block is right only if all blocks are in work at once. Otherwise more of them share the load better.
    const auto steps = size / stepSize;
    const auto blocks =
        repeats > 1 ? computeUnits : computeUnits * 8 * divideUp(steps + 1, computeUnits * 8 * longestLoop);
    layout.steps = steps / blocks;
    layout.tileSize = stepSize * layout.steps;
    layout.groups = layout.tiles = layout.tileSize ? size / layout.tileSize : 0;
    layout.rounds = repeats;
}

/// For GPUs: neighbouring work-items touch neighbouring addresses, so that their accesses coalesce.
void layOutInterleaved(Layout& layout, const DeviceBench& bench, const Shape& shape, Bytes size, Bytes stepSize,
                       std::uint64_t repeats)
{
    layout.local = std::min<std::uint64_t>(bench.groupSize(*layout.kernel, shape.local),
                                           std::bit_floor(std::max<Bytes>(1, size / stepSize / shape.steps)));
    layout.steps = shape.steps;
    layout.tileSize = stepSize * layout.local * layout.steps;
    layout.tiles = size / layout.tileSize;
    if (layout.tiles == 0)
        return;
    // A group that repeated its own tile would never leave the first cache, so the repeats go to further groups.
    // Where the whole set fits that cache anyway, only as many are added as fill the device.
    const auto copies =
        size <= 64 * KiB ? std::min(repeats, divideUp(Bytes{16} * bench.computeUnits(), layout.tiles)) : repeats;
    layout.groups = layout.tiles * copies;
    layout.rounds = repeats / copies;
}

/// Covers a small set again and again until there is `traffic` enough to time.
Layout layOut(DeviceBench& bench, const Operation& operation, const Shape& shape, Bytes size, Bytes traffic)
{
    Layout layout{bench.kernel(formatted("{}_{}", operation.name, shape.accesses), "bandwidth.cl",
                               formatted("-DWIDTH={} -DSTREAMING={:d}", shape.width, shape.streaming))};
    const Bytes stepSize = Bytes{4} * shape.width * shape.accesses;
    const auto repeats = std::max<Bytes>(1, traffic / size);
    if (shape.local == 1)
        layOutBlocks(layout, bench.computeUnits(), size, stepSize, repeats);
    else
        layOutInterleaved(layout, bench, shape, size, stepSize, repeats);
    return layout;
}

using Buffers = std::vector<DeviceBuffer*>;

/// The places of the arguments in bandwidth.cl that follow the layout's.
constexpr cl_uint saltArgument = 7;
constexpr cl_uint firstBufferArgument = 8;
constexpr cl_uint writtenSeedArgument = 9;
constexpr cl_uint writtenAddendArgument = 10;

void setLayoutArguments(const Layout& layout, const Shape& shape, const DeviceBuffer& sums, const Buffers& buffers)
{
    const auto word = [](std::uint64_t number) { return static_cast<cl_uint>(number); };
    const bool block = shape.local == 1;
    const auto stepStride = block ? 1 : layout.local * shape.accesses;
    const auto accessStride = block ? layout.steps : layout.local;
    // The kernel gets its zero as an argument, so that no compiler can tell that the rounds repeat each other.
    layout.kernel->with(word(layout.tiles), word(layout.steps), word(stepStride), word(accessStride),
                        word(layout.rounds), cl_uint{0}, sums);
    for (cl_uint i = 0; i < buffers.size(); ++i)
        layout.kernel->set(firstBufferArgument + i, *buffers[i]);
}

/// Reading leaves no output, so each group's sum over its tile is the proof.
Check checkByTileSums(const Layout& layout, DeviceBuffer* input, Checksums& checksums)
{
    const auto seed = freshSeed();
    checksums.distinct = layout.tiles;
    checksums.wordsEach = layout.tileSize / 4;
    checksums.expected = [seed, rounds = layout.rounds, words = checksums.wordsEach](std::uint64_t tile) {
        return static_cast<cl_uint>(rounds) * sumOfWords(seed, tile * words, words);
    };
    return holds(input, seed);
}

Trial streamThrough(DeviceBench& bench, const Operation& operation, const Shape& shape, const Buffers& whole,
                    Bytes traffic)
{
    const auto layout = layOut(bench, operation, shape, whole.front()->size(), traffic);
    const auto buffers = mapped(whole, [&](const DeviceBuffer* buffer) { // the part that whole tiles cover
        return bench.keep<DeviceBuffer>(bench, layout.tiles * layout.tileSize, buffer->mem)->checkedOnDevice();
    });
    // Where several groups write one tile, the output cannot show that all of them ran. Each then signs its own word.
    const bool groupsSign = operation.access == Access::Read || layout.groups > layout.tiles;
    auto checksums = checksumsFor(bench, groupsSign ? layout.groups : 1);
    checksums.distinct = 1;
    checksums.expected = [](std::uint64_t) { return 0U; };
    setLayoutArguments(layout, shape, *checksums.sums, buffers);

    auto* written = operation.access == Access::Write ? bench.keep<Pattern>() : nullptr;
    std::vector<Check> checks;
    switch (operation.access) {
    case Access::Read: checks = {checkByTileSums(layout, buffers[0], checksums)}; break;
    case Access::Write: checks = {generates(buffers[0], written)}; break;
    case Access::Copy: checks = {copies(buffers[0], buffers[1])}; break;
    case Access::Triad: checks = {flows({buffers[0], buffers[1]}, buffers[2], {.scale = 2})}; break;
    }
    if (groupsSign)
        checks.push_back(sumsUp(bench, checksums));

    const auto bindSample = [kernel = layout.kernel, salt = checksums.salt, written] {
        kernel->set(saltArgument, *salt);
        if (written) {
            kernel->set(writtenSeedArgument, written->seed);
            kernel->set(writtenAddendArgument, written->formula.add);
        }
    };
    return {.work = static_cast<double>(layout.groups * layout.tileSize * layout.rounds * buffers.size()),
            .checks = checks,
            .timed = launchOf(bench, layout.kernel, cl::line(layout.groups * layout.local, layout.local), bindSample)};
}

Buffers filledBuffers(DeviceBench& bench, unsigned count, Bytes size, const std::string& purpose)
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
const Preference& preferenceOf(DeviceBench& bench, const Job& job)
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
    return [=](DeviceBench& bench, const Case& point) {
        if (point.x < KiB)
            throw Skipped("needs a working set of at least 1 KiB");
        const auto preference = preferenceOf(bench, point.job);
        const Bytes size = wholeWords(point.x / operation.buffers);
        const Bytes traffic = preference.traffic / operation.buffers;
        auto shapes = preference.blocks ? blockShapes : interleavedShapes;
        // Besides the fixed shape, those that cover nearly all of the set and have something to offer.
        shapes.erase(std::remove_if(shapes.begin() + 1, shapes.end(),
                                    [&](const Shape& shape) {
                                        if (shape.streaming && operation.access == Access::Read)
                                            return true;
                                        const auto layout = layOut(bench, operation, shape, size, traffic);
                                        return layout.tiles * layout.tileSize < size / 10 * 9;
                                    }),
                     shapes.end());
        const auto buffers = filledBuffers(bench, operation.buffers, size, formatted("{} {}", operation.name, size));
        auto trial = fastestOf(bench, point, mapped(shapes, &Shape::text), [=, &bench](std::size_t i) {
            return streamThrough(bench, operation, shapes[i], buffers, traffic);
        });
        append(trial.notes, cacheNotes(bench, point.x));
        if (!preference.blocks && operation.access != Access::Read && size < MiB)
            trial.notes.push_back(
                {"contended", "Many work-groups write these few lines at once, and wait for each other in the last "
                              "cache. This is that contention, not the cache's bandwidth."});
        return trial;
    };
}

Points workingSets(DeviceBench& bench, const Job& job)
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
                      {{"write", "write", "a[i] = f(i)"}, bandwidth({Access::Write, "write", 1})},
                      {{"copy", "copy", "b[i] = a[i]"}, bandwidth({Access::Copy, "copy", 2})},
                      {{"triad", "triad", "c[i] = a[i] + 2 × b[i]"}, bandwidth({Access::Triad, "triad", 3})}}}};
}

} // namespace clscope
