// What the examples share: a device, a kernel, and a clock around the part that has the habit.
// Each example runs its slow form, or with the argument "fixed" its fixed one. Both print the same checksum.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

inline void check(cl_int error)
{
    if (error == CL_SUCCESS)
        return;
    std::fprintf(stderr, "OpenCL error %d\n", error);
    std::exit(1);
}

/// Each work-item takes one word through `loops` steps of a generator.
inline const std::string stirSource = R"(
kernel void stir(global const uint* in, global uint* out, uint loops)
{
    const size_t i = get_global_id(0);
    uint x = in[i];
    for (uint loop = 0; loop < loops; ++loop)
        x = (x ^ x >> 7) * 2654435761u + 1;
    out[i] = x;
})";

struct Example {
    Example(int argc, char** argv) : fixed(argc > 1 && argv[1] == std::string("fixed"))
    {
        cl_platform_id platform = nullptr;
        check(clGetPlatformIDs(1, &platform, nullptr));
        check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
        cl_device_type type = 0;
        clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
        onCpu = type & CL_DEVICE_TYPE_CPU || std::getenv("EXAMPLE_SMALL");
        clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof computeUnits, &computeUnits, nullptr);
        context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &error);
        queue = clCreateCommandQueue(context, device, 0, &error);
        check(error);
        program = build(stirSource);
        kernel = clCreateKernel(program, "stir", &error);
        check(error);
    }

    cl_program build(const std::string& source)
    {
        const char* text = source.c_str();
        auto* made = clCreateProgramWithSource(context, 1, &text, nullptr, &error);
        check(clBuildProgram(made, 1, &device, nullptr, nullptr, nullptr));
        return made;
    }

    /// Of zeros.
    cl_mem buffer(std::size_t words, cl_mem_flags flags = CL_MEM_READ_WRITE)
    {
        auto* made = clCreateBuffer(context, flags, 4 * words, nullptr, &error);
        const cl_uint zero = 0;
        check(clEnqueueFillBuffer(queue, made, &zero, 4, 0, 4 * words, 0, nullptr, nullptr));
        check(clFinish(queue));
        return made;
    }

    cl_uint* pinned(std::size_t words)
    {
        auto* made = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, 4 * words, nullptr, &error);
        void* data = clEnqueueMapBuffer(queue, made, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, 4 * words, 0, nullptr,
                                        nullptr, &error);
        check(error);
        return static_cast<cl_uint*>(data);
    }

    static void bind(cl_kernel to, cl_mem in, cl_mem out, cl_uint loops)
    {
        check(clSetKernelArg(to, 0, sizeof(cl_mem), &in));
        check(clSetKernelArg(to, 1, sizeof(cl_mem), &out));
        check(clSetKernelArg(to, 2, sizeof loops, &loops));
    }

    /// Times the loop, and prints the sum of the first words of its result. Only the checksum goes to standard output.
    template <class Loop>
    int run(cl_mem result, Loop loop)
    {
        const auto start = std::chrono::steady_clock::now();
        loop();
        check(clFinish(queue));
        std::fprintf(stderr, "%.6f s\n",
                     std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        cl_uint words[64];
        check(clEnqueueReadBuffer(queue, result, CL_TRUE, 0, sizeof words, words, 0, nullptr, nullptr));
        cl_uint sum = 0;
        for (const auto word : words)
            sum += word;
        std::printf("checksum %08x\n", sum);
        return 0;
    }

    const bool fixed;
    bool onCpu = false; ///< the work is then smaller, as it also is with EXAMPLE_SMALL set
    cl_uint computeUnits = 1;
    cl_int error = CL_SUCCESS;
    cl_device_id device = nullptr;
    cl_context context = nullptr;
    cl_command_queue queue = nullptr;
    cl_program program = nullptr;
    cl_kernel kernel = nullptr;
};
