// What the loops with a habit, and those that only look as if they had one, are made of.
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace habits {

inline constexpr std::size_t items = 1 << 16;
inline constexpr std::size_t bytes = 4 * items;
inline constexpr int rounds = 40;

inline cl_device_id device;
inline cl_context context;
inline cl_command_queue queue;
inline std::vector<int> host(items);
inline std::string options;
inline cl_event events[rounds];

/// One round of each loop, by its name. They are given two buffers of zeros.
using Scenes = std::map<std::string, std::function<void(int round)>>;
Scenes scenesOfWaits(cl_mem data, cl_mem table);
Scenes scenesOfTransfers(cl_mem data, cl_mem table);
Scenes scenesOfShapes(cl_mem data, cl_mem table);
Scenes scenesOfLaunches(cl_mem data, cl_mem table);
Scenes scenesOfObjects(cl_mem data, cl_mem table);

inline cl_kernel kernelOf(const char* source)
{
    auto* program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr);
    return clCreateKernel(program, "k", nullptr);
}

inline cl_mem zeros()
{
    const int zero = 0;
    auto* made = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
    clEnqueueFillBuffer(queue, made, &zero, 4, 0, bytes, 0, nullptr, nullptr);
    return made;
}

/// It adds the second buffer and one to the first.
inline cl_kernel adding(cl_mem to, cl_mem from)
{
    static auto* kernel = kernelOf("kernel void k(global int* a, /* , */ const global int* b) { a[get_global_id(0)] += "
                                   "b[get_global_id(0)] + 1; }");
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &to);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &from);
    return kernel;
}

/// The kernel of this source, over these buffers.
inline cl_kernel over(const char* source, const std::vector<cl_mem>& buffers)
{
    static auto* kernel = kernelOf(source);
    for (cl_uint i = 0; i < buffers.size(); ++i)
        clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
    return kernel;
}

inline void launch(cl_kernel kernel, cl_event* done = nullptr, std::size_t size = items, cl_command_queue on = queue)
{
    clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &size, nullptr, 0, nullptr, done);
}

inline void upload(cl_mem buffer, cl_bool blocking = CL_TRUE)
{
    clEnqueueWriteBuffer(queue, buffer, blocking, 0, bytes, host.data(), 0, nullptr, nullptr);
}

inline void download(cl_mem buffer, cl_bool blocking = CL_TRUE, cl_event* done = nullptr)
{
    clEnqueueReadBuffer(queue, buffer, blocking, 0, bytes, host.data(), 0, nullptr, done);
}

inline cl_mem partOf(cl_mem buffer, std::size_t origin)
{
    const cl_buffer_region region{origin, bytes / 2};
    return clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
}

inline void launchOnAddress(void* address, cl_mem table)
{
    auto* kernel = adding(table, table);
    clSetKernelArgSVMPointer(kernel, 0, address);
    launch(kernel);
    clFinish(queue);
}

} // namespace habits
