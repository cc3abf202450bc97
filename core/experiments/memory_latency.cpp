// The latency of each cache level and of memory, by chasing pointers.
#include "experiments/support.h"

#include "model/formatted.h"

namespace clscope {
namespace {

/// The cycle that link_lines in common.cl lays down. The host can follow it without the memory.
struct Cycle {
    cl_uint lines;
    cl_uint wordsPerLine;
    cl_uint mask = std::bit_ceil(lines) - 1;
    cl_uint multiply = 0x9e3779b5; ///< 5 modulo 8, with an odd addend, gives the full period
    cl_uint add = freshSeed() | 1U;

    cl_uint after(cl_uint word, cl_uint hops) const
    {
        cl_uint line = word / wordsPerLine;
        while (hops > 0) {
            line = (line * multiply + add) & mask;
            hops -= line < lines;
        }
        return line * wordsPerLine;
    }
};

Trial chase(DeviceBench& bench, const Case& point)
{
    const Bytes line =
        std::bit_floor(std::clamp<Bytes>(bench.properties().number("CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE"), 64, 256));
    if (point.x < 2 * line || point.x > 16 * GiB)
        throw Skipped("needs a working set from two cache lines to 16 GiB");
    const Cycle cycle{static_cast<cl_uint>(point.x / line), static_cast<cl_uint>(line / 4)};
    const auto* links = bench.buffer(point.x);
    const auto* state = bench.buffer(8);
    auto* expected = bench.keep<std::array<cl_uint, 2>>(); // the position, and the hops so far
    const auto bytes = std::as_bytes(std::span(*expected));

    // Following links that were never written could lead anywhere, so the last one is checked first.
    const auto* link = &bench.kernel("link_lines")
                            ->with(*links, cycle.lines, cycle.wordsPerLine, cycle.mask, cycle.multiply, cycle.add);
    launchInParts(bench.queue(), *link, cl::line(cycle.lines, bench.groupSize(*link)));
    const cl_uint lastWord = (cycle.lines - 1) * cycle.wordsPerLine;
    links->get(Bytes{4} * lastWord, 4, bench.inbox().data());
    bench.queue().finish();
    if (const auto next = cycle.after(lastWord, 1); std::memcmp(bench.inbox().data(), &next, 4) != 0)
        throw Mismatch(formatted("wrong data at offset {}: the cycle was not written", Bytes{4} * lastWord));

    const auto* kernel = bench.kernel("chase");
    const auto launch = [=, &bench](std::uint64_t eights) {
        return launchOf(bench, kernel, cl::line(1, 1),
                        [=] { kernel->with(*links, *state, static_cast<cl_uint>(8 * eights)); });
    };
    store(bench, state, bytes);
    // Samples are far shorter than the cycle, so the caches are brought to their steady state first: by one lap, if
    // that is affordable.
    const Touch touch(bench, *links, point.x, line);
    touch.kernel->set(4, cl_uint{0});
    launchInParts(bench.queue(), *touch.kernel, touch.range);
    bench.queue().finish();
    if (cycle.lines <= (point.job.preset == Preset::Quick ? 1U << 16 : 1U << 19))
        for (cl_uint done = 0; done < cycle.lines; done += 16384)
            timeOnce(launch(divideUp(std::min(cycle.lines, 16384U), 8)));
    const auto hops = static_cast<cl_uint>(8 * calibrate(bench, formatted("chase {}", point.x), 32, 32768,
                                                         point.job.preset == Preset::Quick ? 1e-3 : 4e-3, launch));
    // Starting elsewhere keeps the lines that were visited last out of the samples.
    *expected = {freshSeed() % cycle.lines * cycle.wordsPerLine, 0};
    return {.work = static_cast<double>(hops),
            .checks = {{.begin = [=, &bench] { store(bench, state, bytes); },
                        .stamp = [=] { *expected = {cycle.after((*expected)[0], hops), (*expected)[1] + hops}; },
                        .verify = [=, &bench](bool) { expectBytes(bench, state, bytes); }}},
            .timed = launch(hops / 8),
            .notes = cacheNotes(bench, point.x)};
}

Points latencySets(DeviceBench& bench, const Job& job)
{
    const Bytes past = workingSet(bench, job, std::bit_ceil(cacheReach(bench)));
    auto sizes = doubling(job, 4 * KiB, past);
    if (job.preset != Preset::Quick)
        append(sizes, geometric(6 * KiB, past));
    std::ranges::sort(sizes);
    return sizes;
}

} // namespace

Experiments memoryLatencyExperiments()
{
    return {{.info = {.id = "memory.latency",
                      .title = "Memory latency",
                      .measures = "The time of one load that depends on the last, as one work-item follows a random "
                                  "cycle over the working set's cache lines.",
                      .reading = "Each plateau is a cache level, and each step is where the working set outgrows it.",
                      .counting = "One hop.",
                      .unit = "ns",
                      .axisLabel = "Working set",
                      .headline = Headline::Uncached,
                      .role = role::memoryLatency},
             .points = latencySets,
             .grows = false,
             .variants = {{{"random", "random cycle", "at = next[at]"}, chase}}}};
}

} // namespace clscope
