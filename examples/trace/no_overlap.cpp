// Uploads a frame, then processes it, on one queue. Fixed: frames take turns on three. It needs a discrete device.
#include "example.h"

int main(int argc, char** argv)
{
    Example cl(argc, argv);
    const std::size_t words = 4 << 20;
    struct Lane {
        cl_command_queue queue;
        cl_mem frame;
        cl_uint* host;
    };
    std::vector<Lane> lanes;
    while (lanes.size() < 3) {
        lanes.push_back(
            {clCreateCommandQueue(cl.context, cl.device, 0, &cl.error), cl.buffer(words), cl.pinned(words)});
        for (std::size_t i = 0; i < words; ++i)
            lanes.back().host[i] = static_cast<cl_uint>(i);
    }
    return cl.run(lanes[0].frame, [&] {
        for (cl_uint number = 0; number <= (cl.onCpu ? 300 : 600); ++number) {
            const auto& lane = lanes[cl.fixed ? number % 3 : 0];
            check(clFinish(lane.queue));
            lane.host[0] = number;
            check(clEnqueueWriteBuffer(lane.queue, lane.frame, CL_FALSE, 0, 4 * words, lane.host, 0, nullptr, nullptr));
            Example::bind(cl.kernel, lane.frame, lane.frame, cl.onCpu ? 1 : 500);
            check(clEnqueueNDRangeKernel(lane.queue, cl.kernel, 1, nullptr, &words, nullptr, 0, nullptr, nullptr));
            check(clFlush(lane.queue));
        }
        for (const auto& lane : lanes)
            check(clFinish(lane.queue));
    });
}
