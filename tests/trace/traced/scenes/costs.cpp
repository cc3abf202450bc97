// Loops of one step, which show what tracing that step costs.
#include "scenes.h"

#include <chrono>

namespace scenes {
namespace {

/// It prints the nanoseconds of each step on standard error.
void repeat(const std::function<void()>& step)
{
    launch();
    clFinish(queue);
    const auto start = std::chrono::steady_clock::now();
    for (long i = 0; i < amount; ++i)
        step();
    clFinish(queue);
    std::fprintf(stderr, "%.1f ns\n",
                 std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() /
                     static_cast<double>(amount));
    std::puts("done");
}

void launchInBatches()
{
    static long launches = 0;
    launch();
    if (++launches % 1000 == 0)
        clFinish(queue);
}

} // namespace

Scenes scenesOfCosts()
{
    return {{"calls", [] { repeat([] { clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer); }); }},
            {"launches", [] { repeat(launchInBatches); }},
            {"round-trips", [] { repeat([] { launch(), clFinish(queue); }); }}};
}

} // namespace scenes
