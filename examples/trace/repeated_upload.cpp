// Uploads an unchanging table for each frame. Fixed: uploads it once.
#include "example.h"

int main(int argc, char** argv)
{
    Example cl(argc, argv);
    const std::size_t words = 4 << 20;
    auto* table = cl.buffer(words, CL_MEM_READ_ONLY);
    auto* out = cl.buffer(words);
    auto* host = cl.pinned(words);
    for (std::size_t i = 0; i < words; ++i)
        host[i] = static_cast<cl_uint>(i);
    Example::bind(cl.kernel, table, out, cl.onCpu ? 1 : 20);
    return cl.run(out, [&] {
        for (int frame = 0; frame < 200; ++frame) {
            if (frame == 0 || !cl.fixed)
                check(clEnqueueWriteBuffer(cl.queue, table, CL_TRUE, 0, 4 * words, host, 0, nullptr, nullptr));
            check(clEnqueueNDRangeKernel(cl.queue, cl.kernel, 1, nullptr, &words, nullptr, 0, nullptr, nullptr));
        }
    });
}
