// Builds a program for each of its options, and uses one. Fixed: builds only that one.
#include "example.h"

int main(int argc, char** argv)
{
    Example cl(argc, argv);
    const std::size_t items = 1 << 18;
    auto* data = cl.buffer(items);
    return cl.run(data, [&] {
        for (int option = 0; option < (cl.fixed ? 0 : 4); ++option)
            cl.build(stirSource + "\nconstant int option = " + std::to_string(option) + ";");
        Example::bind(cl.kernel, data, data, cl.onCpu ? 100 : 10000);
        check(clEnqueueNDRangeKernel(cl.queue, cl.kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
    });
}
