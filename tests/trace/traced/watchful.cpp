// Scenes in which a program could notice a tracer, or lose its trace. Its argument names one.
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <functional>
#include <map>
#include <semaphore>
#include <string>
#include <vector>

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace {

cl_device_id device;
cl_context context;
cl_command_queue queue;
std::binary_semaphore called(0);

void start()
{
    cl_platform_id platform = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = clCreateCommandQueue(context, device, 0, nullptr);
}

cl_mem filled()
{
    constexpr std::size_t size = 32 << 20;
    auto* buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, size, nullptr, nullptr);
    clEnqueueFillBuffer(queue, buffer, &size, sizeof size, 0, size, 0, nullptr, nullptr);
    clFlush(queue);
    return buffer;
}

void ask(int times)
{
    for (cl_uint count = 0; times-- > 0;)
        clGetPlatformIDs(0, nullptr, &count);
}

void awaitsContext()
{
    start();
    clSetContextDestructorCallback(context, [](cl_context, void*) { called.release(); }, nullptr);
    clReleaseMemObject(filled());
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    called.acquire();
}

void awaitsBuffer()
{
    start();
    auto* buffer = filled();
    clSetMemObjectDestructorCallback(buffer, [](cl_mem, void*) { called.release(); }, nullptr);
    clReleaseMemObject(buffer);
    called.acquire();
}

void cancels()
{
    start();
    for (int i = 0; i < 10; ++i) {
        pthread_t thread{};
        ::pthread_create(
            &thread, nullptr,
            [](void*) -> void* {
                for (;; ::pthread_testcancel())
                    ask(20000);
            },
            nullptr);
        ::usleep(2000);
        ::pthread_cancel(thread);
        ::pthread_join(thread, nullptr);
    }
}

void countsSignals()
{
    static std::atomic<int> count;
    std::signal(SIGTERM, [](int) { ++count; });
    ::close(::creat("ready", 0600));
    for (int naps = 0; naps < 200; naps += count > 0)
        ::usleep(1000);
    std::printf("%d\n", count.load());
}

void runsOutOfDescriptors()
{
    start();
    const rlimit few{64, 64};
    ::setrlimit(RLIMIT_NOFILE, &few);
    std::vector<int> all;
    for (int one = 0; (one = ::dup(0)) >= 0;)
        all.push_back(one);
    ask(50000);
    for (const int one : all)
        ::close(one);
    ask(50000);
}

void dropsPrivileges()
{
    start();
    ask(::setuid(65534) == 0 ? 100000 : 0);
}

void usesSecrets()
{
    start();
    const char* source = "kernel void k(global long* a, long b) { *a += b; }";
    auto* program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 1, &device, "-DTOKEN=hunter2", [](cl_program, void*) { called.release(); }, nullptr);
    called.acquire();
    auto* kernel = clCreateKernel(program, "k", nullptr);
    auto* buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 8, nullptr, nullptr);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    clSetKernelArg(kernel, 1, 8, "pin:4711");
    for (int i = 0; i < 3; ++i) {
        clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 8, "pin:4712", 0, nullptr, nullptr);
        clEnqueueTask(queue, kernel, 0, nullptr, nullptr);
    }
    clFinish(queue);
}

/// As a container's filter of system calls does.
int runWithoutSamples(char** command)
{
    sock_filter steps[]{
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const sock_fprog filter{std::size(steps), steps};
    ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
    return ::execvp(command[0], command);
}

} // namespace

int main(int, char** argv)
{
    if (argv[1] == std::string("without-samples"))
        return runWithoutSamples(argv + 2);
    const std::map<std::string, std::function<void()>> scenes{{"context", awaitsContext},
                                                              {"buffer", awaitsBuffer},
                                                              {"cancel", cancels},
                                                              {"signals", countsSignals},
                                                              {"descriptors", runsOutOfDescriptors},
                                                              {"privileges", dropsPrivileges},
                                                              {"secrets", usesSecrets},
                                                              {"quits", [] { start(), ::_exit(0); }}};
    scenes.at(argv[1])();
    std::puts("done");
}
