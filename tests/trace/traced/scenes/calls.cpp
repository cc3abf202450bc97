// Calls of every kind, which the recorder must follow without showing.
#include "scenes.h"

namespace scenes {
namespace {

template <class Query, class Object>
void show(const char* what, Query query, Object object, cl_uint name)
{
    cl_ulong value[4]{};
    std::size_t size = 0;
    const cl_int status = query(object, name, sizeof value, value, &size);
    std::printf("%s: %d, %zu bytes, %llx %llx %llx\n", what, status, size, 1ULL * value[0], 1ULL * value[1],
                1ULL * value[2]);
}

void spy()
{
    const cl_queue_properties unordered[]{CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    for (auto* one : {queue, clCreateCommandQueue(context, device, 0, &error),
                      clCreateCommandQueueWithProperties(context, device, unordered, &error)}) {
        show("properties", clGetCommandQueueInfo, one, CL_QUEUE_PROPERTIES);
        show("list", clGetCommandQueueInfo, one, CL_QUEUE_PROPERTIES_ARRAY);
    }
    launch(); // compiles
    settle();
    auto* gate = clCreateUserEvent(context, &error);
    cl_event held = nullptr;
    launch(&held, gate);
    launch();
    show("references of a waiting event", clGetEventInfo, held, CL_EVENT_REFERENCE_COUNT);
    clSetUserEventStatus(gate, CL_COMPLETE);
    ::usleep(500000); // done, with no wait for the recorder to collect in
    show("references of a finished event", clGetEventInfo, held, CL_EVENT_REFERENCE_COUNT);
    show("queue", clGetCommandQueueInfo, queue, CL_QUEUE_REFERENCE_COUNT);
    settle();
    show("context", clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT);
    show("buffer", clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT);
    show("times", clGetEventProfilingInfo, held, CL_PROFILING_COMMAND_END);

    std::printf("errors: %d %d %d %d %d\n", clEnqueueMarker(queue, nullptr), launch(nullptr, nullptr, nullptr),
                clWaitForEvents(3, nullptr),
                clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, std::size_t{1} << 40, &error, 0, nullptr, nullptr),
                clSetKernelArg(kernel, 9, 8, reinterpret_cast<void*>(8)));
    clCreateCommandQueue(context, device, 1 << 20, &error);
    std::printf("a bad queue: %d; the first free descriptor: %d\n", error, ::dup(0));
}

void routes()
{
    std::vector<char> paged(4 * items);
    auto* staging = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, 8 * items, nullptr, &error);
    auto* pinned = static_cast<char*>(
        clEnqueueMapBuffer(queue, staging, CL_TRUE, CL_MAP_WRITE, 0, 8 * items, 0, nullptr, nullptr, &error));
    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 100, paged.data(), 0, nullptr, nullptr);
    clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 200, pinned + 64, 0, nullptr, nullptr);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 300, paged.data(), 0, nullptr, nullptr);
    clEnqueueUnmapMemObject(
        queue, buffer, clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, 400, 0, nullptr, nullptr, &error), 0,
        nullptr, nullptr);
    clEnqueueUnmapMemObject(
        queue, buffer,
        clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, 500, 0, nullptr, nullptr, &error),
        0, nullptr, nullptr);
    clEnqueueCopyBuffer(queue, buffer, clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 700, paged.data(), &error), 0, 0,
                        600, 0, nullptr, nullptr);
    clEnqueueSVMMemcpy(queue, CL_TRUE, clSVMAlloc(context, CL_MEM_READ_WRITE, 4096, 0), paged.data(), 800, 0, nullptr,
                       nullptr);
    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 16, 16};
    const std::size_t origin[3]{};
    const std::size_t region[]{15, 15, 1};
    clEnqueueReadImage(queue, clCreateImage(context, 0, &format, &shape, nullptr, &error), CL_TRUE, origin, region, 0,
                       0, pinned, 0, nullptr, nullptr);
}

template <class Function>
Function fetch(const char* name)
{
    return reinterpret_cast<Function>(clGetExtensionFunctionAddressForPlatform(platform, name));
}
#define FETCH(name) fetch<decltype(&name)>(#name)

void commandBuffer()
{
    auto* commands = FETCH(clCreateCommandBufferKHR)(1, &queue, nullptr, &error);
    FETCH(clCommandNDRangeKernelKHR)(commands, nullptr, nullptr, kernel, 1, nullptr, &items, nullptr, 0, nullptr,
                                     nullptr, nullptr);
    FETCH(clFinalizeCommandBufferKHR)(commands);
    for (int i = 0; i < 5; ++i) {
        std::printf("%d\n", FETCH(clEnqueueCommandBufferKHR)(0, nullptr, commands, 0, nullptr, nullptr));
        settle();
    }
    launch();
    clFinish(queue);
    fetch<void*>("clSetContentSizeBufferPoCL");
}

void longCommandBuffer()
{
    kernel = clCreateKernel(
        build("kernel void spin(volatile global int* a) { for (int i = 0; i < 10000; ++i) ++a[get_global_id(0)]; }"),
        "spin", &error);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    commandBuffer();
}

void usm()
{
    std::vector<char> paged(4 * items);
    void* onDevice = FETCH(clDeviceMemAllocINTEL)(context, device, nullptr, 4 * items, 0, &error);
    FETCH(clEnqueueMemcpyINTEL)(queue, CL_TRUE, onDevice, paged.data(), 4 * items, 0, nullptr, nullptr);
    FETCH(clSetKernelArgMemPointerINTEL)(kernel, 0, onDevice);
    launch();
    FETCH(clEnqueueMemcpyINTEL)(queue, CL_TRUE, paged.data(), onDevice, 4, 0, nullptr, nullptr);
    std::printf("%d %d\n", paged[0], FETCH(clMemFreeINTEL)(context, onDevice));
}

/// One line sets the argument: to three buffers in turn, and in every hundredth round to no buffer's size.
void arguments()
{
    const cl_mem buffers[]{buffer, clCreateBuffer(context, 0, 4 * items, nullptr, &error),
                           clCreateBuffer(context, 0, 4 * items, nullptr, &error)};
    for (int round = 0; round < 30'000; ++round) {
        clSetKernelArg(kernel, 0, round % 100 == 99 ? 1 : sizeof(cl_mem), &buffers[round % 3]);
        if (round % 10 == 0)
            launch();
    }
    clFinish(queue);
}

} // namespace

Scenes scenesOfCalls()
{
    return {{"spy", spy},
            {"routes", routes},
            {"command-buffer", commandBuffer},
            {"long-command-buffer", longCommandBuffer},
            {"usm", usm},
            {"bad-build", [] { build("kernel void k() { <b>=typo; }", "-DNAME=<b>|\x1b[1m"); }},
            {"arguments", arguments}};
}

} // namespace scenes
