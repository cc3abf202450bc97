// Launches a kernel for each of many small tiles. Fixed: one launch covers them all.
#include "example.h"

int main(int argc, char** argv)
{
    Example cl(argc, argv);
    const std::size_t tile = 64;
    const std::size_t items = 4096 * tile;
    auto* state = cl.buffer(items);
    Example::bind(cl.kernel, state, state, 1);
    return cl.run(state, [&] {
        const std::size_t range = cl.fixed ? items : tile;
        for (int step = 0; step < 10; ++step)
            for (std::size_t offset = 0; offset < items; offset += range)
                check(clEnqueueNDRangeKernel(cl.queue, cl.kernel, 1, &offset, &range, &tile, 0, nullptr, nullptr));
    });
}
