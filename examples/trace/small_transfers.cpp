// Uploads each row of a table by itself. Fixed: uploads the table whole.
#include "example.h"

int main(int argc, char** argv)
{
    Example cl(argc, argv);
    const std::size_t rows = 256;
    const std::size_t words = 24 * rows;
    auto* table = cl.buffer(words);
    std::vector<cl_uint> host(words);
    Example::bind(cl.kernel, table, table, cl.onCpu ? 20 : 4000);
    return cl.run(table, [&] {
        for (cl_uint frame = 0; frame < 60; ++frame) {
            host.assign(words, frame);
            const std::size_t piece = cl.fixed ? words : words / rows;
            for (std::size_t at = 0; at < words; at += piece)
                check(
                    clEnqueueWriteBuffer(cl.queue, table, CL_TRUE, 4 * at, 4 * piece, &host[at], 0, nullptr, nullptr));
            check(clEnqueueNDRangeKernel(cl.queue, cl.kernel, 1, nullptr, &words, nullptr, 0, nullptr, nullptr));
        }
    });
}
