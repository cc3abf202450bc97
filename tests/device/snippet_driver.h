// Sends data through the functions of one route's snippet, and ends the program unless it arrives.
#pragma once

#include <opencl/staged_transfer.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <type_traits>

/// Whatever a snippet does not define is given as nullptr.
template <class Pinned, class Svm, class Upload, class Download>
void tryRoute(const char* name, Pinned pinned, Svm makeSvm, Upload upload, Download download)
{
    constexpr std::size_t size = 8192;
    constexpr auto has = []<class Function>(Function) { return !std::is_null_pointer_v<Function>; };
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    auto* context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    auto* queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
    auto* buffer = clCreateBuffer(context, 0, size, nullptr, nullptr);
    clscope::StagedTransfer mover(context, queue);

    alignas(4096) static char sent[size], received[size], shared[size];
    void* data = sent;
    void* svm = shared;
    if constexpr (has(Pinned()))
        data = pinned(context, queue, size);
    if constexpr (has(Svm()))
        svm = makeSvm(context, size);
    std::memset(data, name[0], size);
    std::memset(received, 0, size);
    std::memset(shared, 0, size);

    // Calls the function in whichever of its forms it has.
    const auto call = [&](auto function, void* host) {
        using Function = decltype(function);
        if constexpr (std::is_invocable_v<Function, cl_command_queue, void*, void*, std::size_t>)
            function(queue, svm, host, size);
        else if constexpr (std::is_invocable_v<Function, cl_command_queue, cl_mem, void*, std::size_t>)
            function(queue, buffer, host, size);
        else if constexpr (std::is_invocable_v<Function, cl_context, void*, std::size_t, cl_int*>)
            buffer = function(context, host, size, nullptr);
        else if constexpr (!std::is_null_pointer_v<Function>)
            function(mover, buffer, host, size);
    };
    constexpr bool usesSvm = std::is_invocable_v<Upload, cl_command_queue, void*, void*, std::size_t> ||
                             std::is_invocable_v<Download, cl_command_queue, void*, void*, std::size_t>;
    call(upload, data);
    if (!has(upload))
        usesSvm ? clEnqueueSVMMemcpy(queue, CL_TRUE, svm, data, size, 0, nullptr, nullptr)
                : clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, size, data, 0, nullptr, nullptr);
    call(download, received);
    if (!has(download))
        usesSvm ? clEnqueueSVMMemcpy(queue, CL_TRUE, received, svm, size, 0, nullptr, nullptr)
                : clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, received, 0, nullptr, nullptr);
    clFinish(queue);
    if (std::memcmp(data, received, size) != 0) {
        std::fprintf(stderr, "%s lost the data\n", name);
        std::exit(1);
    }
}
