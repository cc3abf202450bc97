// Waits for each frame, and only then reads the next from a slow source. Fixed: reads while the device works.
#include "example.h"

#include <thread>

int main(int argc, char** argv)
{
    Example cl(argc, argv);
    const std::size_t items = cl.onCpu ? cl.computeUnits << 15 : 1 << 22;
    auto* frame = cl.buffer(items);
    // A CPU's kernel may keep the host off its core for some milliseconds, so there a frame has to be longer.
    Example::bind(cl.kernel, frame, frame, cl.onCpu ? 300 : 10000);
    const auto readNext = [&] { std::this_thread::sleep_for(std::chrono::milliseconds(cl.onCpu ? 15 : 3)); };
    readNext(); // the first frame
    return cl.run(frame, [&] {
        for (cl_uint number = 0; number < 60; ++number) {
            check(clEnqueueWriteBuffer(cl.queue, frame, CL_TRUE, 0, sizeof number, &number, 0, nullptr, nullptr));
            check(clEnqueueNDRangeKernel(cl.queue, cl.kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
            check(clFlush(cl.queue));
            if (cl.fixed)
                readNext();
            check(clFinish(cl.queue));
            if (!cl.fixed)
                readNext();
        }
    });
}
