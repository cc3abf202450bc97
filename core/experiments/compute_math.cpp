// The rates of what costs more than a multiply-add: division, roots, transcendental functions and conversions.
#include "experiments/support.h"

#include "model/formatted.h"

#include <cmath>
#include <cstring>

namespace clscope {
namespace {

constexpr std::uint64_t mostMathLoops = 2048;
constexpr float rise = 1.0F / 1024;
constexpr float operand = 1.3F;
/// Neither it nor its high word makes a sum overflow.
constexpr cl_ulong dividend = 0x0123456789abcdef;
constexpr std::size_t chainsPerItem = 4;

struct MathFunction {
    const char* variant;
    const char* calls;
    double (*value)(double);
    bool isWhole = false;
};

double quotientOf(std::uint64_t whole, double divisor)
{
    return std::floor(static_cast<double>(whole) / divisor);
}

/// In the order of the kernel's cases.
constexpr MathFunction mathFunctions[]{
    {"fp32-divide", "a / x on float", [](double x) { return operand / x; }},
    {"fp32-sqrt", "sqrt on float", [](double x) { return std::sqrt(x); }},
    {"fp32-exp", "exp on float", [](double x) { return std::exp(x); }},
    {"fp32-log", "log on float", [](double x) { return std::log(x); }},
    {"fp32-sin", "sin on float", [](double x) { return std::sin(x); }},
    {"fp32-pow", "pow on float", [](double x) { return std::pow(x, double{operand}); }},
    {"fp32-native", "native_exp", [](double x) { return std::exp(x); }},
    {"int32-divide", "a / x on uint", [](double x) { return quotientOf(dividend >> 32, x); }, true},
    {"int64-divide", "a / x on ulong", [](double x) { return quotientOf(dividend, x); }, true},
    {"fp64-divide", "a / x on double", [](double x) { return operand / x; }},
    {"fp64-sqrt", "sqrt on double", [](double x) { return std::sqrt(x); }},
    {"fp64-exp", "exp on double", [](double x) { return std::exp(x); }},
    {"fp64-log", "log on double", [](double x) { return std::log(x); }},
    {"fp64-sin", "sin on double", [](double x) { return std::sin(x); }},
    {"fp64-pow", "pow on double", [](double x) { return std::pow(x, double{operand}); }},
    {"fp64-convert", "double to float, and back", [](double x) { return x; }}};

/// Throws Mismatch. Sums of sines cancel, so the tolerance is of the terms' sizes.
void checkSum(const MathFunction& function, std::uint64_t loops, std::uint64_t item, float salt, float found)
{
    double sum = 0;
    double magnitude = 0;
    for (std::uint64_t chain = 0; chain < chainsPerItem; ++chain)
        for (std::uint64_t loop = 0; loop < loops; ++loop) {
            const double term = function.value(static_cast<double>(1 + item % 4 + chain) +
                                               static_cast<double>(loop) * (function.isWhole ? 1 : rise));
            sum += term;
            magnitude += std::abs(term);
        }
    if (const double error = std::abs(found / salt - sum); std::isnan(error) || error > 2e-3 * magnitude)
        throw Mismatch(formatted("work-item {} gives the sum {}, and not {}", item, found / salt, sum));
}

Trial mathTrial(DeviceBench& bench, const MathFunction& function, std::uint64_t amount)
{
    const auto* kernel = bench.kernel("functions", "math.cl", mathOptions(bench));
    const auto filling = fillingRange(bench, *kernel);
    const std::uint64_t local = filling.local[0];
    const auto waves = divideUp(amount, mostMathLoops);
    const auto loops = amount / waves;
    const std::uint64_t items = waves * filling.global[0];
    const auto* results = bench.buffer(4 * items);
    auto* salt = bench.keep<float>(1.0F);
    const auto verify = [=, &bench, &function](bool whole) {
        for (const auto item : whole ? Points{0, items / 2, items - 1} : Points{items - 1}) {
            auto* found = bench.keep<float>(0.0F);
            results->get(4 * item, 4, found);
            bench.queue().finish();
            checkSum(function, loops, item % local, *salt, *found);
        }
    };
    return {.work = static_cast<double>(items * loops * chainsPerItem),
            .checks = {{.stamp = [=] { *salt = *salt > 3 ? 1 : *salt + 1; }, .verify = verify}},
            .timed = launchOf(bench, kernel, cl::line(items, local), [=, &function] {
                kernel->with(static_cast<cl_uint>(&function - mathFunctions), static_cast<cl_uint>(loops), rise,
                             operand, dividend, *results, *salt);
            })};
}

Variant mathVariant(const MathFunction& function)
{
    const auto prepare = [&function](DeviceBench& bench, const Case& point) {
        const auto launch = [&](std::uint64_t amount) { return mathTrial(bench, function, amount).timed; };
        const bool isBriefly = point.job.preset == Preset::Quick && !bench.sharesHostMemory();
        return mathTrial(bench, function,
                         calibrate(bench, function.variant, 1, 1 << 17, isBriefly ? 5e-4 : 3e-3, launch));
    };
    return {{function.variant, function.variant, function.calls}, prepare, [&function](DeviceBench& bench) {
                if (std::string_view(function.variant).starts_with("fp64") && !hasDouble(bench))
                    throw Unsupported("the device has no double precision");
            }};
}

} // namespace

Experiments computeMathExperiments()
{
    return {{.info = {.id = "compute.math",
                      .title = "Division and functions",
                      .measures = "The rate of divisions, roots, transcendental functions and conversions.",
                      .reading = "Half the peak rate of multiply-adds, over a figure here, is how many of them one "
                                 "call costs.",
                      .counting = "One call, with the two additions that feed it and sum it.",
                      .unit = "GOP/s",
                      .axis = Axis::None,
                      .picture = Picture::Bars,
                      .listsVariants = true},
             .effort = 0.25,
             .variants = mapped(mathFunctions, mathVariant)}};
}

} // namespace clscope
