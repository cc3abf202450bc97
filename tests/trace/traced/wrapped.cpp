// Calls OpenCL through Khronos's C++ bindings. A test expects the upload on line 13.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#include <CL/opencl.hpp>

int main()
{
    const cl::Context context(CL_DEVICE_TYPE_ALL);
    const cl::CommandQueue queue(context);
    const cl::Buffer buffer(context, CL_MEM_READ_WRITE, 4);
    int failures = 0;
    for (int value = 0; value < 3; ++value)
        failures += queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, sizeof value, &value);
    return failures;
}
