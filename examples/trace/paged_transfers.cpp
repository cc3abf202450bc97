// Uploads each frame from ordinary memory. Fixed: from pinned memory. On a CPU device the two are the same.
#include "example.h"

int main(int argc, char** argv)
{
    Example cl(argc, argv);
    const std::size_t words = 4 << 20;
    auto* frame = cl.buffer(words);
    std::vector<cl_uint> paged(words);
    auto* host = cl.fixed ? cl.pinned(words) : paged.data();
    for (std::size_t i = 0; i < words; ++i)
        host[i] = static_cast<cl_uint>(i);
    Example::bind(cl.kernel, frame, frame, 1);
    return cl.run(frame, [&] {
        for (cl_uint number = 0; number < 150; ++number) {
            host[0] = number;
            check(clEnqueueWriteBuffer(cl.queue, frame, CL_TRUE, 0, 4 * words, host, 0, nullptr, nullptr));
            check(clEnqueueNDRangeKernel(cl.queue, cl.kernel, 1, nullptr, &words, nullptr, 0, nullptr, nullptr));
        }
    });
}
