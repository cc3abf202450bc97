// Launches to capture. The argument says what is special: "plain", "event", "stuck", "out-of-order", "binary",
// "steady", "inside" or "linked".
#define CL_TARGET_OPENCL_VERSION 200
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include <cstdio>
#include <numeric>
#include <string>
#include <vector>

namespace {

/// Each writes what the last did. The third is tiny. With SVM, a pointer goes into a block, or is stored in one.
int launchAlike(const std::string& scene, cl_context context, cl_command_queue queue)
{
    const char* source = R"(kernel void power(global const float* in, global float* out) {
        out[get_global_id(0)] = pow((double)in[get_global_id(0)], 2.5); })";
    auto* program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
    auto* kernel = clCreateKernel(program, "power", nullptr);
    std::vector<float> numbers(1 << 16, 3);
    for (cl_uint i = 0; i < 2; ++i)
        if (scene == "steady") {
            auto* buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4 * numbers.size(), numbers.data(), nullptr);
            clSetKernelArg(kernel, i, sizeof(cl_mem), static_cast<void*>(&buffer));
        } else {
            auto** block = static_cast<void**>(clSVMAlloc(context, CL_MEM_READ_WRITE, 8 * numbers.size(), 0));
            *block = scene == "linked" ? static_cast<void*>(block + 1) : nullptr;
            clSetKernelArgSVMPointer(kernel, i, static_cast<void*>(block + (scene == "inside" ? 64 : 0)));
        }
    for (int launch = 1; launch <= 40; ++launch) {
        const std::size_t items = launch == 3 ? 2 : numbers.size();
        clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr);
        clFinish(queue);
    }
    return std::puts("ran") < 0;
}

} // namespace

int main(int argc, char** argv)
{
    const std::string scene = argc > 1 ? argv[1] : "plain";
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    auto* context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    auto* queue = clCreateCommandQueue(context, device,
                                       scene == "out-of-order" ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0, nullptr);

    if (scene == "steady" || scene == "inside" || scene == "linked")
        return launchAlike(scene, context, queue);

    const char* source = R"(#include <amount.h>
        kernel void add(global const int* from, global int* to, global const int* hidden, int step) {
            to[get_global_id(0)] = from[get_global_id(0)] + hidden[1] + step * AMOUNT * TIMES; })";
    auto* program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 0, nullptr, "-I headers -DTIMES=2", nullptr, nullptr);
    if (scene == "binary") {
        std::size_t size = 0;
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
        std::vector<unsigned char> binary(size);
        const unsigned char* start = binary.data();
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, static_cast<void*>(&start), nullptr);
        program = clCreateProgramWithBinary(context, 1, &device, &size, &start, nullptr, nullptr);
        clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
    }
    auto* kernel = clCreateKernel(program, "add", nullptr);

    std::vector<int> numbers(1024);
    std::iota(numbers.begin(), numbers.end(), 0);
    auto* data = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4096, numbers.data(), nullptr);
    auto* hidden = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS, 8, numbers.data(), nullptr);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<void*>(&data));
    clSetKernelArg(kernel, 1, sizeof(cl_mem), static_cast<void*>(&data));
    clSetKernelArg(kernel, 2, sizeof(cl_mem), static_cast<void*>(&hidden));

    auto* gate = scene == "event" || scene == "stuck" ? clCreateUserEvent(context, nullptr) : nullptr;
    auto* last = gate;
    const std::size_t offset = 64;
    const std::size_t items = 960;
    for (int step = 1; step <= 3; ++step) {
        auto* before = last;
        clSetKernelArg(kernel, 3, sizeof step, &step);
        clEnqueueNDRangeKernel(queue, kernel, 1, &offset, &items, nullptr, before ? 1 : 0, before ? &before : nullptr,
                               &last);
    }
    if (scene == "stuck")
        return 0;
    if (gate)
        clSetUserEventStatus(gate, CL_COMPLETE);
    clEnqueueReadBuffer(queue, data, CL_TRUE, 0, 4096, numbers.data(), 1, &last, nullptr);
    std::printf("%d\n", numbers[100]);
}
