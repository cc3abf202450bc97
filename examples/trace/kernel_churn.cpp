// Makes the kernel object anew for each request, though it runs only some. Fixed: keeps one.
#include "example.h"

int main(int argc, char** argv)
{
    Example cl(argc, argv);
    const std::size_t items = cl.onCpu ? 1 << 12 : 1 << 18;
    auto* state = cl.buffer(items);
    return cl.run(state, [&] {
        for (int request = 0; request < 200000; ++request) {
            auto* kernel = cl.fixed ? cl.kernel : clCreateKernel(cl.program, "stir", &cl.error);
            Example::bind(kernel, state, state, cl.onCpu ? 50 : 1000);
            if (request % 2000 == 0)
                check(clEnqueueNDRangeKernel(cl.queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
            if (!cl.fixed)
                check(clReleaseKernel(kernel));
        }
    });
}
