// Loops of short launches over one buffer, which are pieces, steps, or steps that must stay apart.
#include "habits.h"

namespace habits {
namespace {

constexpr const char* adds = "kernel void k(global int* a, int n) { a[get_global_id(0)] += n; }";
constexpr const char* sorts =
    "kernel void k(global int* a, int n) { int i = get_global_id(0);"
    "    if ((i ^ n) > i && a[i] > a[i ^ n]) { int t = a[i]; a[i] = a[i ^ n]; a[i ^ n] = t; } }";

/// Each launch sets every argument, as bindings do.
template <class Scalar>
void launchRow(const char* source, cl_mem data, Scalar scalarOf, std::size_t stride = 0)
{
    const std::size_t size = 16;
    for (int turn = 0; turn < 16; ++turn) {
        auto* kernel = over(source, {data});
        const int scalar = scalarOf(turn);
        const std::size_t offset = stride * static_cast<std::size_t>(turn);
        clSetKernelArg(kernel, 1, sizeof scalar, &scalar);
        clEnqueueNDRangeKernel(queue, kernel, 1, &offset, &size, nullptr, 0, nullptr, nullptr);
    }
    download(data);
}

} // namespace

Scenes scenesOfLaunches(cl_mem data, cl_mem)
{
    const auto one = [](int) { return 1; };
    const auto counted = [](int turn) { return turn; };
    return {{"equal-steps", [=](int) { launchRow(adds, data, one); }},
            {"counted-steps", [=](int) { launchRow(adds, data, counted); }},
            {"pieces-by-offset", [=](int) { launchRow(adds, data, one, 16); }},
            {"steps-of-a-sort", [=](int) { launchRow(sorts, data, counted); }}};
}

} // namespace habits
