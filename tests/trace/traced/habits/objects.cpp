// Loops that make buffers, programs and contexts, or launch several kernels.
#include "habits.h"

namespace habits {
namespace {

void runStages(const std::string& first, cl_mem data)
{
    static const std::string source = "kernel void k(global int* a) { " + first + " }";
    static cl_kernel stages[]{kernelOf(source.c_str()),
                              kernelOf("kernel void k(global int* a) { ++a[get_global_id(0)]; }")};
    for (auto* stage : stages)
        clSetKernelArg(stage, 0, sizeof(cl_mem), &data), launch(stage, nullptr, 1);
}

void buildWithLongOptions(int step, cl_mem data)
{
    options = std::string(1 << 16, ' ') + "-DSTEP=" + std::to_string(step);
    auto* kernel = kernelOf("kernel void k(global int* a) { *a += STEP; }");
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &data), launch(kernel, nullptr, 1);
}

void compileWithHeader(int step, cl_mem data)
{
    const auto programOf = [](const char* source) {
        return clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    };
    auto* header = programOf(("#define STEP " + std::to_string(step)).c_str());
    auto* part = programOf("#include \"step.h\"\nkernel void k(global int* a) { *a += STEP; }");
    const char* name = "step.h";
    clCompileProgram(part, 1, &device, nullptr, 1, &header, &name, nullptr, nullptr);
    auto* kernel =
        clCreateKernel(clLinkProgram(context, 1, &device, nullptr, 1, &part, nullptr, nullptr, nullptr), "k", nullptr);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &data), launch(kernel, nullptr, 1);
}

/// Makes a context, and builds the same source there each time.
std::function<void()> launcherInNewContext()
{
    auto* first = std::exchange(context, clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr));
    auto* kernel = kernelOf("kernel void k() {}");
    auto* itsQueue = clCreateCommandQueue(std::exchange(context, first), device, 0, nullptr);
    return [=] { launch(kernel, nullptr, 1, itsQueue), clFinish(itsQueue); };
}

void launchFromBinary(cl_mem data)
{
    static const auto binary = [] {
        cl_program program = nullptr;
        std::size_t size = 0;
        clGetKernelInfo(kernelOf("kernel void k(global int* a) { ++*a; }"), CL_KERNEL_PROGRAM, sizeof(cl_program),
                        &program, nullptr);
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
        std::vector<unsigned char> made(size);
        auto* first = made.data();
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof first, &first, nullptr);
        return made;
    }();
    const auto* first = binary.data();
    const auto size = binary.size();
    auto* program = clCreateProgramWithBinary(context, 1, &device, &size, &first, nullptr, nullptr);
    clBuildProgram(program, 1, &device, "", nullptr, nullptr);
    auto* kernel = clCreateKernel(program, "k", nullptr);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &data), launch(kernel, nullptr, 1);
}

/// It is retained once, as by the copy of a handle in C++.
void launchNewKernel(int releases)
{
    static auto* first = kernelOf("kernel void k() {}");
    auto* kernel = clCloneKernel(first, nullptr);
    clRetainKernel(kernel), launch(kernel, nullptr, 1);
    while (releases-- > 0)
        clReleaseKernel(kernel);
}

} // namespace

Scenes scenesOfObjects(cl_mem data, cl_mem table)
{
    return {{"contexts-side-by-side",
             [=](int) {
                 static const std::function<void()> launchers[]{launcherInNewContext(), launcherInNewContext()};
                 launchers[0](), launchers[1]();
             }},
            {"contexts-in-turn", [=](int i) { i < 4 ? launcherInNewContext()() : void(); }},
            {"first-build-unused",
             [=](int i) {
                 if (auto* kernel = i < 4 ? kernelOf("kernel void k() {}") : nullptr; kernel && i > 0)
                     launch(kernel, nullptr, 1);
             }},
            {"build-that-is-asked",
             [=](int i) {
                 std::size_t limit = 0;
                 if (i == 0)
                     clGetKernelWorkGroupInfo(kernelOf("kernel void k() {}"), device, CL_KERNEL_WORK_GROUP_SIZE,
                                              sizeof limit, &limit, nullptr);
                 launch(adding(data, table));
             }},
            {"kernels-that-are-copied", [=](int) { launchNewKernel(1); }},
            {"kernels-that-are-copied-and-dropped", [=](int) { launchNewKernel(2); }},
            {"binary-again", [=](int i) { i < 4 ? launchFromBinary(data) : void(); }},
            {"long-options", [=](int i) { i < 4 ? buildWithLongOptions(std::min(i, 2), data) : void(); }},
            {"headers", [=](int i) { i < 4 ? compileWithHeader(std::min(i, 2), data) : void(); }},
            {"filled-scratch",
             [=](int) {
                 auto* scratch = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, host.data(), nullptr);
                 launch(adding(scratch, table)), clFinish(queue), clReleaseMemObject(scratch);
             }},
            {"part-of-scratch",
             [=](int) {
                 auto* scratch = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, host.data(), nullptr);
                 auto* part = partOf(scratch, 0);
                 clReleaseMemObject(scratch), launch(adding(part, table), nullptr, items / 2);
                 clFinish(queue), clReleaseMemObject(part);
             }},
            {"guarded-scratch",
             [=](int) {
                 static cl_mem last = zeros();
                 auto* gate = clCreateUserEvent(context, nullptr);
                 clEnqueueBarrierWithWaitList(queue, 1, &gate, nullptr);
                 auto* next =
                     clCreateBuffer(context, CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS, bytes, host.data(), nullptr);
                 clRetainMemObject(next), clReleaseMemObject(next);
                 clSetMemObjectDestructorCallback(next, [](cl_mem, void*) {}, nullptr);
                 launch(adding(next, last)), clSetUserEventStatus(gate, CL_COMPLETE), clReleaseEvent(gate);
                 clReleaseMemObject(std::exchange(last, next));
             }},
            {"kept-for-nothing", [=](int) { launch(adding(zeros(), table)); }},
            {"kept-mapped",
             [=](int) {
                 auto* result = zeros();
                 launch(adding(result, table));
                 clEnqueueMapBuffer(queue, result, CL_TRUE, CL_MAP_READ, 0, bytes, 0, nullptr, nullptr, nullptr);
             }},
            {"kept-for-its-part",
             [=](int i) {
                 static std::vector<cl_mem> parts;
                 auto* result = zeros();
                 parts.push_back(partOf(result, 0)), launch(adding(result, table));
                 for (auto* part : i == rounds - 1 ? parts : std::vector<cl_mem>())
                     clEnqueueReadBuffer(queue, part, CL_TRUE, 0, 4, host.data(), 0, nullptr, nullptr);
             }},
            {"kept-in-fine-grain",
             [=](int) {
                 launchOnAddress(clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, bytes, 0),
                                 table);
             }},
            {"kept-in-svm-until-copied",
             [=](int i) {
                 static std::vector<void*> results;
                 launchOnAddress(results.emplace_back(clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, 0)), table);
                 for (auto* result : i == rounds - 1 ? results : std::vector<void*>())
                     clEnqueueSVMMemcpy(queue, CL_TRUE, host.data(), result, 4, 0, nullptr, nullptr);
             }},
            {"two-stages", [=](int) { runStages("a[get_global_id(0)] *= 3;", data); }},
            {"two-stages-with-a-sum", [=](int) { runStages("atomic_add(a, 3);", data); }},
            {"twins", [=](int) {
                 static cl_kernel twins[]{kernelOf("kernel void k(global int* a) { a[get_global_id(0)] *= 3; }"),
                                          adding(data, table)};
                 clSetKernelArg(twins[0], 0, sizeof(cl_mem), &data);
                 launch(twins[0]), launch(twins[1]);
             }}};
}

} // namespace habits
