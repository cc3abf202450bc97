// Builds its program again for each job. Fixed: builds it once.
#include "example.h"

int main(int argc, char** argv)
{
    Example cl(argc, argv);
    const std::size_t items = 1 << 18;
    auto* data = cl.buffer(items);
    return cl.run(data, [&] {
        for (int job = 0; job < 12; ++job) {
            auto* kernel = cl.fixed || job == 0 ? cl.kernel : clCreateKernel(cl.build(stirSource), "stir", &cl.error);
            Example::bind(kernel, data, data, cl.onCpu ? 20 : 2000);
            check(clEnqueueNDRangeKernel(cl.queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
        }
    });
}
