// Waits after every step of a simulation. Fixed: waits once, at the end.
#include "example.h"

int main(int argc, char** argv)
{
    Example cl(argc, argv);
    const std::size_t items = cl.onCpu ? cl.computeUnits << 11 : 1 << 18;
    auto* state = cl.buffer(items);
    Example::bind(cl.kernel, state, state, cl.onCpu ? 24 : 400);
    return cl.run(state, [&] {
        for (int step = 0; step < 10000; ++step) {
            check(clEnqueueNDRangeKernel(cl.queue, cl.kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
            if (!cl.fixed)
                check(clFinish(cl.queue));
        }
    });
}
