// Whole programs that have a finding, or only seem to.
#include "scenes.h"

namespace scenes {
namespace {

/// Uploads that look alike and are not: one byte changes, or a kernel spoils the buffer in between.
void lookAlikes()
{
    std::vector<char> data(8 << 20);
    auto* large = clCreateBuffer(context, CL_MEM_READ_WRITE, data.size(), nullptr, &error);
    for (int i = 0; i < 20; ++i) {
        ++data[77777];
        clEnqueueWriteBuffer(queue, large, CL_TRUE, 0, data.size(), data.data(), 0, nullptr, nullptr);
    }
    clSetKernelArg(kernel, 0, sizeof(cl_mem),
                   &(buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, data.size(), nullptr, &error)));
    for (int i = 0; i < 20; ++i) {
        clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, data.size(), data.data(), 0, nullptr, nullptr);
        launch();
    }
    clFinish(queue);
}

/// Two halves of a buffer and an image that are sent again, and a buffer whose data stands still only at first.
void repeats()
{
    std::vector<char> data(1 << 20);
    auto* halves = clCreateBuffer(context, CL_MEM_READ_ONLY, 2 * data.size(), nullptr, &error);
    auto* later = clCreateBuffer(context, CL_MEM_READ_ONLY, data.size(), nullptr, &error);
    const cl_image_format format{CL_RGBA, CL_FLOAT};
    auto* image = clCreateImage2D(context, CL_MEM_READ_ONLY, &format, 256, 256, 0, nullptr, &error);
    const std::size_t origin[3]{};
    const std::size_t region[3]{256, 256, 1};
    for (std::size_t i = 0; i < 100; ++i)
        clEnqueueWriteBuffer(queue, halves, CL_TRUE, i % 2 * data.size(), data.size(), data.data(), 0, nullptr,
                             nullptr);
    for (int i = 0; i < 50; ++i)
        clEnqueueWriteImage(queue, image, CL_TRUE, origin, region, 0, 0, data.data(), 0, nullptr, nullptr);
    for (int i = 0; i < 100; ++i) {
        data[77777] = static_cast<char>(std::max(i, 20));
        clEnqueueWriteBuffer(queue, later, CL_TRUE, 0, data.size(), data.data(), 0, nullptr, nullptr);
    }
}

/// Waits for each launch by polling, and then sleeps. With an amount, it looks only so often, and launches again.
void polls()
{
    auto* slow = build("kernel void slow(global int* a, int steps) {"
                       "    for (int i = 0; i < steps; ++i) a[get_global_id(0)] ^= a[i % 999] * i; }");
    kernel = clCreateKernel(slow, "slow", &error);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    for (int polled = 0, steps = 999; polled < 64;) {
        cl_event done = nullptr;
        clSetKernelArg(kernel, 1, sizeof steps, &steps);
        launch(&done);
        clFlush(queue);
        long looks = 0;
        for (cl_int status = CL_QUEUED; status > CL_COMPLETE && (!amount || looks < amount); ++looks)
            clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
        clReleaseEvent(done);
        // A worker that takes this thread's core ends a short kernel before the first look, and nothing has waited.
        if (looks > 1)
            ++polled;
        else
            steps += steps / 8;
        if (!amount)
            usleep(2000);
    }
    clFinish(queue);
}

/// Tries for the largest buffer and work-group that it can have, and for a kernel that it can do without.
void probes()
{
    clCreateKernel(build("kernel void plain() {}"), "fancy", &error);
    std::size_t size = std::size_t{1} << 50;
    while (!clCreateBuffer(context, CL_MEM_READ_WRITE, size, nullptr, &error))
        size >>= 10;
    std::size_t group = 8 * items;
    while (clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &group, 0, nullptr, nullptr) != CL_SUCCESS)
        group /= 2;
    clFinish(queue);
}

/// One line launches two kernels, of which the first cannot have its work-group.
void failsInALoop()
{
    auto* picky =
        clCreateKernel(build("kernel __attribute__((reqd_work_group_size(8, 1, 1))) void picky() {}"), "picky", &error);
    const std::size_t group = 16;
    for (auto* one : {picky, kernel})
        clEnqueueNDRangeKernel(queue, one, 1, nullptr, &items, &group, 0, nullptr, nullptr);
    clFinish(queue);
}

void leakedParts()
{
    for (int i = 0; i < 64; ++i) {
        auto* whole = clCreateBuffer(context, CL_MEM_READ_WRITE, 1 << 20, nullptr, &error);
        const cl_buffer_region region{0, 4096};
        for (int part = 0; part < 2; ++part)
            clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error);
        clReleaseMemObject(whole);
        launch();
    }
    launch();
    clFinish(queue);
}

void leaks()
{
    for (int i = 0; i < 200; ++i) {
        cl_event done = nullptr;
        clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, nullptr, &error);
        launch(&done);
    }
    launch();
    clFinish(queue);
}

} // namespace

Scenes scenesOfFindings()
{
    return {{"look-alikes", lookAlikes},  {"leaks", leaks},
            {"repeats", repeats},         {"polls", polls},
            {"probes", probes},           {"fails-in-a-loop", failsInALoop},
            {"leaked-parts", leakedParts}};
}

} // namespace scenes
