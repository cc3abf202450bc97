// Opens the loader by the name in its argument, as OpenCV does, and prints the name of the first device.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <cstdio>

#include <dlfcn.h>

#define CALL(name) reinterpret_cast<decltype(&name)>(::dlsym(loader, #name))

int main(int, char** argv)
{
    void* loader = ::dlopen(argv[1], RTLD_LAZY);
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    char name[256] = "";
    CALL(clGetPlatformIDs)(1, &platform, nullptr);
    CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    CALL(clGetDeviceInfo)(device, CL_DEVICE_NAME, sizeof name, name, nullptr);
    auto* context = CALL(clCreateContext)(nullptr, 1, &device, nullptr, nullptr, nullptr);
    auto* queue = CALL(clCreateCommandQueueWithProperties)(context, device, nullptr, nullptr);
    auto* buffer = CALL(clCreateBuffer)(context, CL_MEM_READ_WRITE, sizeof name, nullptr, nullptr);
    const cl_int status = CALL(clEnqueueWriteBuffer)(queue, buffer, CL_TRUE, 0, sizeof name, name, 0, nullptr, nullptr);
    std::puts(name);
    return status != CL_SUCCESS;
}
