// The peak rate of multiply-adds in each number type.
#include "experiments/support.h"

#include "model/formatted.h"

#include <numeric>

namespace clscope {
namespace {

struct NumberType {
    const char* variant;
    const char* scalar;
    bool floating;
    unsigned bits;
};

constexpr NumberType numberTypes[]{{"fp16", "half", true, 16},     {"fp32", "float", true, 32},
                                   {"fp64", "double", true, 64},   {"int8", "uchar", false, 8},
                                   {"int16", "ushort", false, 16}, {"int32", "uint", false, 32},
                                   {"int64", "ulong", false, 64}};

/// Long loops hide their own overhead, but integer chains are slow to compile.
constexpr std::uint64_t stepsPerLoop(const NumberType& type)
{
    return type.floating ? 384 : 192;
}

constexpr unsigned distinctItems = 4;
/// Keeps every value below 2048, where half precision is still exact.
constexpr std::uint64_t mostLoops = 1024;
constexpr cl_uint addend = 2;

/// Each width takes a while to compile, so a brief run has only the scalar and the vector that should suit the device.
Points widthsFor(const DeviceBench& bench, const Job& job, const NumberType& type)
{
    if (!isBrief(job))
        return geometric(1, 16);
    return {1, hasWideVectors(bench) ? 16U : type.bits == 8 ? 4U : 2U};
}

std::string optionsFor(const NumberType& type, const Points& widths)
{
    return formatted("-DSCALAR={} -DFLOATING={:d} -DHALF={:d} -DDOUBLE={:d} -DSTEPS={} -DWIDTHS={}", type.scalar,
                     type.floating, type.floating && type.bits == 16, type.floating && type.bits == 64,
                     stepsPerLoop(type), std::reduce(widths.begin(), widths.end()));
}

/// What one work-item adds to its group's sum.
cl_uint resultOf(const NumberType& type, std::uint64_t width, std::uint64_t chains, std::uint64_t loops, cl_uint start)
{
    std::vector<std::uint64_t> x(width * chains); // the low bits of a product depend on no higher ones
    for (std::size_t i = 0; i < x.size(); ++i)
        x[i] = static_cast<cl_uint>(start + 2 * i + (type.floating ? loops : 0));
    for (std::uint64_t round = 0; !type.floating && round < loops * stepsPerLoop(type) / x.size(); ++round) {
        for (std::size_t i = 0; i + width < x.size(); ++i)
            x[i] = x[i] * x[i + width] + addend;
        for (std::size_t lane = 0; lane < width; ++lane)
            x[x.size() - width + lane] = x[x.size() - width + lane] * x[lane] + addend;
    }
    const auto mask = ~std::uint64_t{0} >> (64 - type.bits);
    return std::accumulate(x.begin(), x.end(), cl_uint{0}, [&](cl_uint sum, std::uint64_t value) {
        return sum + static_cast<cl_uint>((value & mask) ^ ((value & mask) >> 32));
    });
}

/// The amount is first loops and then, past their limit, more groups.
Trial chainsTrial(DeviceBench& bench, const NumberType& type, const cl::Kernel* kernel, std::uint64_t width,
                  std::uint64_t chains, std::uint64_t amount)
{
    const std::uint64_t local = bench.groupSize(*kernel, crawls(bench) ? 4 : 256);
    const auto waves = divideUp(amount, mostLoops);
    const auto loops = amount / waves;
    const std::uint64_t groups = waves * (crawls(bench) ? 1 : 8) * bench.computeUnits();
    const cl_uint seed = freshSeed() % 256 | 1U;
    auto checksums = checksumsFor(bench, groups);
    checksums.distinct = 1;
    checksums.expected = [=](std::uint64_t) {
        cl_uint sum = 0;
        for (cl_uint item = 0; item < distinctItems; ++item)
            sum += static_cast<cl_uint>((local + distinctItems - 1 - item) / distinctItems) *
                   resultOf(type, width, chains, loops, seed + 2 * item);
        return sum;
    };
    return {.work = 2.0 * static_cast<double>(groups * local * loops * stepsPerLoop(type)),
            .checks = {sumsUp(bench, checksums)},
            .timed = launchOf(bench, kernel, cl::line(groups * local, local), [=] {
                kernel->with(seed, static_cast<cl_uint>(loops), -1.0F, addend, addend + cl_uint{type.floating},
                             *checksums.sums, *checksums.salt);
            })};
}

/// A CPU's threads take a millisecond or so to get going, and longer on a busy machine.
double launchSecondsFor(const DeviceBench& bench, const Job& job, const NumberType& type)
{
    const bool isCpu = bench.properties().isCpu();
    return job.preset != Preset::Quick || (isCpu && type.floating) ? 2e-2 : 4e-3;
}

std::uint64_t sliceSeconds(const Job& job)
{
    return divideUp(static_cast<std::uint64_t>(job.parameters.at("seconds")), 12);
}

/// One slice of the minute: the kernel runs back to back, and a few of its launches are the samples.
Trial sustainedSlice(DeviceBench& bench, const Case& point)
{
    constexpr std::size_t samples = 5;
    const auto& type = *findBy(numberTypes, &NumberType::variant, std::string_view("fp32"));
    const std::uint64_t width = hasWideVectors(bench) ? 16 : 1;
    const auto* kernel = bench.kernel(formatted("chains_{}_12", width), "compute.cl", optionsFor(type, {width}));
    const auto trialOf = [&](std::uint64_t amount) { return chainsTrial(bench, type, kernel, width, 12, amount); };
    auto trial = trialOf(
        calibrate(bench, "sustained", 1, 1 << 20, 2e-2, [&](std::uint64_t tried) { return trialOf(tried).timed; }));
    trial.before = [&bench, load = trial.timed, seconds = static_cast<double>(sliceSeconds(point.job)) / samples] {
        for (const auto start = Clock::now(); secondsSince(start) < seconds; bench.tick())
            timeOnce(load);
    };
    trial.samples = samples;
    trial.alwaysCold = true;
    return trial;
}

/// With a cold cache, these builds would take a quarter of a quick run, one after another. The kernels meanwhile are
/// timed on the device.
void buildArithmeticAhead(DeviceBench& bench, const Job& job)
{
    for (const auto& type : numberTypes)
        if (!type.floating || type.bits == 32 || (type.bits == 64 && hasDouble(bench)))
            bench.buildAhead(programSource("compute.cl"), optionsFor(type, widthsFor(bench, job, type)));
    bench.buildAhead(programSource("math.cl"), mathOptions(bench));
}

Variant variant(const NumberType& type, std::function<void(DeviceBench&)> needs = {})
{
    const auto prepare = [=](DeviceBench& bench, const Case& point) {
        static constexpr std::array<std::uint64_t, 2> chainCounts{12, 6};
        if (!point.job.dense)
            bench.remember("arithmetic builds", [&] { return buildArithmeticAhead(bench, point.job), true; });
        const auto trialOf = [=, &bench, width = point.x,
                              options = optionsFor(type, widthsFor(bench, point.job, type))](std::size_t shape,
                                                                                             std::uint64_t amount) {
            const auto* kernel =
                bench.kernel(formatted("chains_{}_{}", width, chainCounts[shape]), "compute.cl", options);
            return chainsTrial(bench, type, kernel, width, chainCounts[shape], amount);
        };
        const auto amount = calibrate(bench, formatted("{} {}", type.variant, point.x), 1, 1 << 20,
                                      launchSecondsFor(bench, point.job, type),
                                      [&](std::uint64_t tried) { return trialOf(0, tried).timed; });
        return fastestOf(bench, point,
                         mapped(chainCounts, [](auto count) { return formatted("{} independent chains", count); }),
                         [=](std::size_t shape) { return trialOf(shape, amount); });
    };
    return {{type.variant, type.variant, formatted("multiply-adds on {}", type.scalar),
             type.floating ? "GFLOP/s" : "GOP/s"},
            prepare,
            std::move(needs)};
}

/// Some drivers do half precision without listing it. A small kernel has the last word.
Notes probeHalf(DeviceBench& bench)
{
    if (bench.properties().lists("CL_DEVICE_EXTENSIONS", "cl_khr_fp16"))
        return {};
    try {
        const auto* source =
            "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
            "kernel void try_half(global float* out, float in) { half x = (half)in; *out = x * x + x; }\n";
        const auto* out = bench.buffer(sizeof(float));
        const std::array expected{12.0F};
        out->put(0, sizeof(float), bench.keep<float>(0.0F));
        bench.queue().launch(
            bench.keep<cl::Kernel>(bench.program(source, "-Dcl_khr_fp16=1"), "try_half")->with(*out, 3.0F),
            cl::line(1, 1));
        expectBytes(bench, out, std::as_bytes(std::span(expected)));
    } catch (const cl::ClError&) {
        throw Unsupported("the device does not list cl_khr_fp16, and its compiler refuses half arithmetic");
    } catch (const Mismatch&) {
        throw Unsupported("the device does not list cl_khr_fp16, and half arithmetic does not work on it");
    }
    return {{"unlisted", "The driver does not list cl_khr_fp16, but compiles half arithmetic."}};
}

void needsDouble(DeviceBench& bench)
{
    if (!hasDouble(bench))
        throw Unsupported("the device has no double precision");
}

void needsLong(DeviceBench& bench)
{
    if (bench.properties().text("CL_DEVICE_PROFILE") == "EMBEDDED_PROFILE" &&
        !bench.properties().lists("CL_DEVICE_EXTENSIONS", "cles_khr_int64"))
        throw Unsupported("the device has no 64-bit integers");
}

} // namespace

Experiments computePeakExperiments()
{
    auto variants = mapped(numberTypes, [](const NumberType& type) {
        return variant(type, type.bits < 64 ? nullptr : type.floating ? needsDouble : needsLong);
    });
    variants.front().probe = probeHalf;
    return {
        {.info = {.id = "compute.peak",
                  .title = "Peak arithmetic",
                  .measures = "The rate of multiply-adds in independent chains, for each number type and vector width.",
                  .reading = "The best width's figure is the device's peak; a curve that rises with width means that "
                             "code must be vectorised by hand.",
                  .counting = "A multiply-add counts as two operations.",
                  .unit = "GFLOP/s",
                  .axis = Axis::Count,
                  .axisLabel = "Vector width",
                  .role = role::arithmetic,
                  .listsVariants = true,
                  .parameters = {tuneParameter()}},
         .points =
             [](DeviceBench& bench, const Job& job) {
                 return widthsFor(bench, job, *findBy(numberTypes, &NumberType::variant, job.variant));
             },
         .grows = false,
         .variants = variants},
        {.info =
             {.id = "compute.sustained",
              .title = "Sustained arithmetic",
              .measures = "The fp32 rate after x seconds of unbroken load. It runs only when it is named.",
              .reading = "A curve that sinks is a device that throttles, for heat or for power; its end is what a long "
                         "job gets.",
              .counting = "A multiply-add counts as two operations.",
              .unit = "GFLOP/s",
              .axis = Axis::Count,
              .axisLabel = "Seconds",
              .headline = Headline::Last,
              .role = role::sustained,
              .onlyIfNamed = true,
              .parameters =
                  {{.name = "seconds", .help = "How long the load lasts.", .initial = 60, .least = 2, .most = 3600}},
              .endures = true},
         .points =
             [](DeviceBench&, const Job& job) {
                 Points ends{sliceSeconds(job)};
                 while (static_cast<double>(ends.back()) < job.parameters.at("seconds"))
                     ends.push_back(ends.back() + sliceSeconds(job));
                 return ends;
             },
         .grows = false,
         .variants = {{{"fp32", "fp32", "multiply-adds on float, launch after launch"}, sustainedSlice}}}};
}

} // namespace clscope
