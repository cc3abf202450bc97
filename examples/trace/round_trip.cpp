// Downloads its state after each step, and uploads it again for the next. Fixed: leaves it on the device.
#include "example.h"

int main(int argc, char** argv)
{
    Example cl(argc, argv);
    const std::size_t words = 1 << 20;
    auto* state = cl.buffer(words);
    auto* host = cl.pinned(words);
    for (std::size_t i = 0; i < words; ++i)
        host[i] = static_cast<cl_uint>(i);
    Example::bind(cl.kernel, state, state, cl.onCpu ? 1 : 20);
    return cl.run(state, [&] {
        for (int step = 0; step < 100; ++step) {
            if (step == 0 || !cl.fixed)
                check(clEnqueueWriteBuffer(cl.queue, state, CL_TRUE, 0, 4 * words, host, 0, nullptr, nullptr));
            check(clEnqueueNDRangeKernel(cl.queue, cl.kernel, 1, nullptr, &words, nullptr, 0, nullptr, nullptr));
            if (!cl.fixed)
                check(clEnqueueReadBuffer(cl.queue, state, CL_TRUE, 0, 4 * words, host, 0, nullptr, nullptr));
        }
    });
}
