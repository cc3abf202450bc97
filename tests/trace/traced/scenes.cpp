// A program for the tracer's tests. Its argument names a scene. What it prints must not depend on being traced.
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include <sys/wait.h>
#include <unistd.h>

namespace {

cl_platform_id platform;
cl_device_id device;
cl_context context;
cl_command_queue queue;
cl_kernel kernel;
cl_mem buffer;
cl_int error;
constexpr std::size_t items = 1024;
long amount = 0; ///< the second argument

cl_program build(const char* source, const char* options = "-cl-kernel-arg-info")
{
    auto* program = clCreateProgramWithSource(context, 1, &source, nullptr, &error);
    error = clBuildProgram(program, 1, &device, options, nullptr, nullptr);
    return program;
}

void setUp()
{
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &error);
    queue = clCreateCommandQueueWithProperties(context, device, nullptr, &error);
    kernel = clCreateKernel(build("kernel void count(global int* a) { ++a[get_global_id(0)]; }"), "count", &error);
    buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 4 * items, nullptr, &error);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
}

cl_int launch(cl_event* done = nullptr, cl_event after = nullptr, cl_command_queue on = queue)
{
    return clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &items, nullptr, after ? 1 : 0, after ? &after : nullptr,
                                  done);
}

template <class Query, class Object>
void show(const char* what, Query query, Object object, cl_uint name)
{
    cl_ulong value[4]{};
    std::size_t size = 0;
    const cl_int status = query(object, name, sizeof value, value, &size);
    std::printf("%s: %d, %zu bytes, %llx %llx %llx\n", what, status, size, 1ULL * value[0], 1ULL * value[1],
                1ULL * value[2]);
}

/// Drivers let go of a finished command on a thread of their own.
void settle()
{
    clFinish(queue);
    ::usleep(200000);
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

void threads()
{
    static std::atomic<int> called;
    std::vector<std::jthread> workers;
    while (workers.size() < 4)
        workers.emplace_back([] {
            auto* own = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
            for (int i = 0; i < 500; ++i) {
                cl_event done = nullptr;
                launch(&done, nullptr, own);
                // Its last call is a jump, so the return address that the recorder sees is not ours.
                clSetEventCallback(
                    done, CL_COMPLETE, [](cl_event event, cl_int, void*) { ++called, clReleaseEvent(event); }, nullptr);
            }
            clFinish(own);
        });
    workers.clear();
    while (called < 2000)
        ::usleep(1000);
    settle();
}

void forks()
{
    const pid_t child = ::fork();
    cl_uint count = 0;
    for (int i = 0; i < (child ? 3 : 7); ++i)
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    if (!child)
        ::_exit(0);
    ::waitpid(child, nullptr, 0);
}

void hang()
{
    launch();
    clFinish(queue);
    launch(nullptr, clCreateUserEvent(context, &error));
    clFinish(queue);
}

void crash()
{
    clEnqueueNativeKernel(
        queue, [](void*) { ::usleep(300000), std::raise(SIGKILL); }, nullptr, 0, 0, nullptr, nullptr, 0, nullptr,
        nullptr);
    clFinish(queue);
}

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

/// For the benchmarks too: it prints the nanoseconds of each step on standard error.
void repeat(const std::function<void()>& step)
{
    launch();
    clFinish(queue);
    const auto start = std::chrono::steady_clock::now();
    for (long i = 0; i < amount; ++i)
        step();
    clFinish(queue);
    std::fprintf(stderr, "%.1f ns\n",
                 std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() /
                     static_cast<double>(amount));
    std::puts("done");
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

/// The same call fails at last, after a pause of `amount` µs.
void crashInARepeat()
{
    for (int round = 0; round <= 100; ++round) {
        ::usleep(round == 100 ? static_cast<useconds_t>(amount) : 0);
        clSetKernelArg(kernel, 0, sizeof(cl_mem), round == 100 ? reinterpret_cast<cl_mem*>(8) : &buffer);
    }
}

void launchInBatches()
{
    static long launches = 0;
    launch();
    if (++launches % 1000 == 0)
        clFinish(queue);
}

} // namespace

int main(int argc, char** argv)
{
    const std::map<std::string, std::function<void()>> scenes{
        {"spy", spy},
        {"routes", routes},
        {"command-buffer", commandBuffer},
        {"long-command-buffer", longCommandBuffer},
        {"usm", usm},
        {"threads", threads},
        {"forks", forks},
        {"hang", hang},
        {"crash", crash},
        {"look-alikes", lookAlikes},
        {"leaks", leaks},
        {"repeats", repeats},
        {"polls", polls},
        {"probes", probes},
        {"fails-in-a-loop", failsInALoop},
        {"leaked-parts", leakedParts},
        {"bad-build", [] { build("kernel void k() { <b>=typo; }", "-DNAME=<b>|\x1b[1m"); }},
        {"crash-in-a-repeat", crashInARepeat},
        {"arguments", arguments},
        {"calls", [] { repeat([] { clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer); }); }},
        {"launches", [] { repeat(launchInBatches); }},
        {"round-trips", [] { repeat([] { launch(), clFinish(queue); }); }}};
    amount = argc > 2 ? std::stol(argv[2]) : 0;
    setUp();
    scenes.at(argv[1])();
    return argc > 3 ? std::stoi(argv[3]) : 0;
}
