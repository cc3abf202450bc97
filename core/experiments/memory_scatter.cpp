// Loads, stores and atomics in which no two neighbouring work-items share a cache line.
#include "experiments/support.h"

#include "model/formatted.h"

namespace clscope {
namespace {

constexpr Bytes scatterLine = 128;
constexpr Bytes withinFirstCache = 16 * KiB;
constexpr Bytes pastFirstCache = 4 * MiB;
/// A CPU takes one work-item after another, and its rate of stores changes twofold with how many each makes. So runs
/// compare only at one length. This takes a few milliseconds, however many cores there are.
constexpr std::uint64_t storeLoopsOnACpu = 32;

/// The launch of scatter.cl over a working set.
struct Scatter {
    Scatter(DeviceBench& on, const char* name, Bytes x)
        : bench(&on), kernel(on.kernel(name, "scatter.cl")),
          data(on.buffer(std::bit_floor(std::max<Bytes>(x, 4)))->checkedOnDevice()),
          mask(static_cast<cl_uint>(data->size() / 4 - 1)), local(fillingRange(on, *kernel).local[0]),
          items(fillingRange(on, *kernel).global[0])
    {
    }

    cl_uint wordOf(std::uint64_t round, std::uint64_t item) const
    {
        const auto access = static_cast<cl_uint>(round * (items + 32) + item);
        return (access * 0x9e3779b1U * 32 + access % 32) & mask;
    }

    /// Sets how long a launch is, unless that is set, and returns it. `bind` sets the arguments after the third.
    Trial trial(const Case& point, const std::function<void()>& bind)
    {
        const auto launch = [&](std::uint64_t tried) {
            return launchOf(*bench, kernel, cl::line(items, local), [*this, tried, bind] {
                kernel->with(*data, mask, static_cast<cl_uint>(tried));
                bind();
            });
        };
        const bool isBriefly = point.job.preset == Preset::Quick && !bench->sharesHostMemory();
        if (loops == 0)
            loops = calibrate(*bench, formatted("scatter {} {}", point.job.variant, point.x), 1, 8192,
                              isBriefly ? 5e-4 : 3e-3, launch);
        return {.work = static_cast<double>(4 * loops * items), .timed = launch(loops)};
    }

    cl_uint wordAt(cl_uint word) const
    {
        auto* found = bench->keep<cl_uint>(0);
        data->get(Bytes{4} * word, 4, found);
        bench->queue().finish();
        return *found;
    }

    DeviceBench* bench;
    const cl::Kernel* kernel;
    DeviceBuffer* data;
    cl_uint mask;
    std::uint64_t local;
    std::uint64_t items;
    std::uint64_t loops = 0;
};

Trial scatteredLoads(DeviceBench& bench, const Case& point)
{
    Scatter scatter(bench, "scatter_load", point.x);
    const cl_uint seed = freshSeed();
    scatter.data->write({{0, scatter.data->size(), {seed}}}); // pages that were never written may all be one
    auto checksums = checksumsFor(bench, scatter.items / scatter.local);
    auto trial = scatter.trial(point, [kernel = scatter.kernel, checksums] {
        kernel->set(3, *checksums.sums);
        kernel->set(4, *checksums.salt);
    });
    checksums.wordsEach = 4 * scatter.loops * scatter.local;
    checksums.expected = [=](std::uint64_t group) {
        cl_uint sum = 0;
        for (std::uint64_t round = 0; round < 4 * scatter.loops; ++round)
            for (auto item = group * scatter.local; item < (group + 1) * scatter.local; ++item)
                sum += patternWord(seed, scatter.wordOf(round, item));
        return sum;
    };
    trial.checks = {sumsUp(bench, checksums)};
    return trial;
}

Trial scatteredStores(DeviceBench& bench, const Case& point)
{
    Scatter scatter(bench, "scatter_store", point.x);
    scatter.data->write({{0, scatter.data->size(), {freshSeed()}}});
    auto* value = bench.keep<cl_uint>(0);
    scatter.loops = bench.properties().isCpu() && !crawls(bench) ? storeLoopsOnACpu : 0;
    auto trial = scatter.trial(point, [kernel = scatter.kernel, value] { kernel->set(3, *value); });
    trial.checks = {{.stamp = [=] { *value = freshSeed(); },
                     .verify =
                         [=](bool) {
                             for (const auto word :
                                  {scatter.wordOf(0, 0), scatter.wordOf(4 * scatter.loops - 1, scatter.items - 1)})
                                 if (scatter.wordAt(word) != *value + word)
                                     throw Mismatch(formatted("the store to word {} is lost", word));
                         }}};
    return trial;
}

Trial scatteredAtomics(DeviceBench& bench, const Case& point)
{
    Scatter scatter(bench, "scatter_atomic", point.x);
    auto* value = bench.keep<cl_uint>(1);
    auto trial = scatter.trial(point, [kernel = scatter.kernel, value] { kernel->set(3, *value); });
    // Accesses are numbered, and those that are a whole number of lines apart meet in one word.
    const std::uint64_t period = point.x < scatterLine ? 1 : std::max<Bytes>(32, point.x / scatterLine);
    cl_uint adds = 0;
    for (std::uint64_t round = 0, first = 0; round < 4 * scatter.loops; ++round, first += scatter.items + 32)
        adds += static_cast<cl_uint>(divideUp(first + scatter.items, period) - divideUp(first, period));
    auto* before = bench.keep<cl_uint>(0);
    trial.checks = {{.stamp =
                         [=] {
                             *value = freshSeed() | 1U;
                             *before = scatter.wordAt(0);
                         },
                     .verify =
                         [=](bool) {
                             if (scatter.wordAt(0) - *before != adds * *value)
                                 throw Mismatch(formatted("the first word lacks some of its {} additions", adds));
                         }}};
    return trial;
}

} // namespace

Experiments memoryScatterExperiments()
{
    const auto points = [](DeviceBench& bench, const Job& job) {
        const Bytes first = job.variant == "atomic" ? 4 : withinFirstCache;
        if (crawls(bench))
            return Points{first};
        const Bytes past = std::bit_floor(
            std::clamp(workingSet(bench, job, bench.sharesHostMemory() ? 128 * MiB : 512 * MiB), 2 * first, 4 * GiB));
        auto loads = past > pastFirstCache ? Points{first, pastFirstCache} : Points{first};
        for (Bytes size = 32 * MiB; size < past; size *= 4)
            loads.push_back(size);
        loads.push_back(past);
        return job.variant == "store"    ? Points{pastFirstCache}
               : job.variant == "atomic" ? Points{first, KiB, withinFirstCache, pastFirstCache}
                                         : loads;
    };
    return {{.info = {.id = "memory.scatter",
                      .title = "Scattered access",
                      .measures = "Accesses of one word, each in another cache line of a working set of x bytes. With "
                                  "4 bytes, every atomic goes to one counter.",
                      .reading = "These are the rates of uncoalesced access from the first cache, the second and the "
                                 "memory, and of atomics with and without contention.",
                      .counting = "One access of one work-item.",
                      .unit = "GOP/s",
                      .axis = Axis::Offset,
                      .axisLabel = "Working set",
                      .headline = Headline::Last,
                      .listsVariants = true,
                      .parameters = {sizeParameter("The largest working set.")}},
             .points = points,
             .grows = false,
             .effort = 0.5,
             .variants = {{{"load", "load", "sum += a[scattered(i)]"}, scatteredLoads},
                          {{"store", "store", "a[scattered(i)] = x"}, scatteredStores},
                          {{"atomic", "atomic", "atomic_add(&a[scattered(i)], x)"}, scatteredAtomics}}}};
}

} // namespace clscope
