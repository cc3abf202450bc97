// What the scenes share: a device, and one small kernel with its buffer.
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>

#include <cstdio>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <unistd.h>

namespace scenes {

inline cl_platform_id platform;
inline cl_device_id device;
inline cl_context context;
inline cl_command_queue queue;
inline cl_kernel kernel;
inline cl_mem buffer;
inline cl_int error;
inline constexpr std::size_t items = 1024;
inline long amount = 0; ///< the second argument

inline cl_program build(const char* source, const char* options = "-cl-kernel-arg-info")
{
    auto* program = clCreateProgramWithSource(context, 1, &source, nullptr, &error);
    error = clBuildProgram(program, 1, &device, options, nullptr, nullptr);
    return program;
}

inline cl_int launch(cl_event* done = nullptr, cl_event after = nullptr, cl_command_queue on = queue)
{
    return clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &items, nullptr, after ? 1 : 0, after ? &after : nullptr,
                                  done);
}

/// Drivers let go of a finished command on a thread of their own.
inline void settle()
{
    clFinish(queue);
    ::usleep(200000);
}

using Scenes = std::map<std::string, std::function<void()>>;
Scenes scenesOfCalls();
Scenes scenesOfProcesses();
Scenes scenesOfFindings();
Scenes scenesOfCosts();

} // namespace scenes
