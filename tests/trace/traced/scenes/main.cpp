// A program for the tracer's tests. Its argument names a scene. What it prints must not depend on being traced.
#include "scenes.h"

using namespace scenes;

namespace {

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

} // namespace

int main(int argc, char** argv)
{
    Scenes all;
    for (const auto kind : {scenesOfCalls, scenesOfProcesses, scenesOfFindings, scenesOfCosts})
        all.merge(kind());
    amount = argc > 2 ? std::stol(argv[2]) : 0;
    setUp();
    all.at(argv[1])();
    return argc > 3 ? std::stoi(argv[3]) : 0;
}
