// Threads, forks, hangs and crashes.
#include "scenes.h"

#include <atomic>
#include <csignal>
#include <thread>

#include <sys/wait.h>

namespace scenes {
namespace {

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

/// The same call fails at last, after a pause of `amount` µs.
void crashInARepeat()
{
    for (int round = 0; round <= 100; ++round) {
        ::usleep(round == 100 ? static_cast<useconds_t>(amount) : 0);
        clSetKernelArg(kernel, 0, sizeof(cl_mem), round == 100 ? reinterpret_cast<cl_mem*>(8) : &buffer);
    }
}

} // namespace

Scenes scenesOfProcesses()
{
    return {{"threads", threads},
            {"forks", forks},
            {"hang", hang},
            {"crash", crash},
            {"crash-in-a-repeat", crashInARepeat}};
}

} // namespace scenes
