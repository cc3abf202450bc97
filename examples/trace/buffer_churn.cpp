// Makes a buffer for each frame, and releases it. Fixed: keeps one.
#include "example.h"

int main(int argc, char** argv)
{
    Example cl(argc, argv);
    const std::size_t words = 12 << 20;
    auto* out = cl.buffer(words);
    auto* kept = cl.buffer(words);
    auto* host = cl.pinned(words);
    for (std::size_t i = 0; i < words; ++i)
        host[i] = static_cast<cl_uint>(i);
    return cl.run(out, [&] {
        for (cl_uint frame = 0; frame < 40; ++frame) {
            auto* in = cl.fixed ? kept : clCreateBuffer(cl.context, CL_MEM_READ_WRITE, 4 * words, nullptr, &cl.error);
            host[0] = frame;
            check(clEnqueueWriteBuffer(cl.queue, in, CL_TRUE, 0, 4 * words, host, 0, nullptr, nullptr));
            Example::bind(cl.kernel, in, out, 1);
            check(clEnqueueNDRangeKernel(cl.queue, cl.kernel, 1, nullptr, &words, nullptr, 0, nullptr, nullptr));
            check(clFinish(cl.queue));
            if (!cl.fixed)
                check(clReleaseMemObject(in));
        }
    });
}
