// Loops that have a habit, and loops that only look as if they had. The argument names one.
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace {

constexpr std::size_t items = 1 << 16;
constexpr std::size_t bytes = 4 * items;
constexpr int rounds = 40;

cl_device_id device;
cl_context context;
cl_command_queue queue;
std::vector<int> host(items);
std::string options;

cl_kernel kernelOf(const char* source)
{
    auto* program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr);
    return clCreateKernel(program, "k", nullptr);
}

cl_mem zeros()
{
    const int zero = 0;
    auto* made = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
    clEnqueueFillBuffer(queue, made, &zero, 4, 0, bytes, 0, nullptr, nullptr);
    return made;
}

/// It adds the second buffer and one to the first.
cl_kernel adding(cl_mem to, cl_mem from)
{
    static auto* kernel = kernelOf("kernel void k(global int* a, /* , */ const global int* b) { a[get_global_id(0)] += "
                                   "b[get_global_id(0)] + 1; }");
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &to);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &from);
    return kernel;
}

/// The kernel of this source, over these buffers.
cl_kernel over(const char* source, const std::vector<cl_mem>& buffers)
{
    static auto* kernel = kernelOf(source);
    for (cl_uint i = 0; i < buffers.size(); ++i)
        clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
    return kernel;
}

/// What follows it in its queue is still waiting when the next calls are made.
cl_kernel slow(cl_mem buffer)
{
    return over("kernel void k(volatile global int* a) { for (int i = 0; i < 1000000; ++i) a[0] = a[0] * 3 + i; }",
                {buffer});
}

void launch(cl_kernel kernel, cl_event* done = nullptr, std::size_t size = items, cl_command_queue on = queue)
{
    clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &size, nullptr, 0, nullptr, done);
}

void launchAndWait(const char* source, cl_mem buffer)
{
    launch(over(source, {buffer}), nullptr, 1), clFinish(queue);
}

void upload(cl_mem buffer, cl_bool blocking = CL_TRUE)
{
    clEnqueueWriteBuffer(queue, buffer, blocking, 0, bytes, host.data(), 0, nullptr, nullptr);
}

void download(cl_mem buffer, cl_bool blocking = CL_TRUE, cl_event* done = nullptr)
{
    clEnqueueReadBuffer(queue, buffer, blocking, 0, bytes, host.data(), 0, nullptr, done);
}

void throughAMap(cl_mem buffer, cl_map_flags flags)
{
    void* mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, 0, bytes, 0, nullptr, nullptr, nullptr);
    std::memcpy(mapped, host.data(), bytes);
    clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr);
}

cl_mem imageOf(cl_mem buffer)
{
    const cl_image_format format{CL_RGBA, CL_SIGNED_INT32};
    cl_image_desc shape{CL_MEM_OBJECT_IMAGE1D_BUFFER, 1024};
    shape.buffer = buffer;
    return clCreateImage(context, CL_MEM_READ_WRITE, &format, &shape, nullptr, nullptr);
}

cl_mem partOf(cl_mem buffer, std::size_t origin)
{
    const cl_buffer_region region{origin, bytes / 2};
    return clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
}

void launchOnAddress(void* address, cl_mem table)
{
    auto* kernel = adding(table, table);
    clSetKernelArgSVMPointer(kernel, 0, address);
    launch(kernel);
    clFinish(queue);
}

void launchOnImage(cl_mem data, cl_mem image)
{
    launch(over("kernel void k(global int* a, read_only image2d_t b) { *a += get_image_width(b); }", {data, image}),
           nullptr, 1);
}

void launchOnNewImage(cl_mem data, std::size_t width)
{
    const cl_image_format format{CL_RGBA, CL_SIGNED_INT32};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, width, 1024 / width};
    auto* image =
        clCreateImage(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &shape, host.data(), nullptr);
    launchOnImage(data, image);
    clReleaseMemObject(image);
}

/// Columns 4 to 131 of rows 2 to 101, where the host's block and the buffer are both 256 numbers wide.
template <class Enqueue>
void moveRectangle(Enqueue enqueue, cl_mem buffer, std::size_t rowInBuffer = 2)
{
    const std::size_t inBuffer[]{16, rowInBuffer, 0}, onHost[]{16, 2, 0}, region[]{512, 100, 1};
    enqueue(queue, buffer, CL_TRUE, inBuffer, onHost, region, 1024, 0, 1024, 0, host.data(), 0, nullptr, nullptr);
}

/// The first rows of an image of 128 by 128 pixels, from rows that are `pitch` bytes apart.
cl_mem uploadToImage(std::size_t rows, std::size_t pitch = 0)
{
    const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 128, 128};
    static auto* image = clCreateImage(context, CL_MEM_READ_ONLY, &format, &shape, nullptr, nullptr);
    const std::size_t origin[3]{}, region[]{128, rows, 1};
    clEnqueueWriteImage(queue, image, CL_TRUE, origin, region, pitch, 0, host.data(), 0, nullptr, nullptr);
    return image;
}

void runStages(const std::string& first, cl_mem data)
{
    static const std::string source = "kernel void k(global int* a) { " + first + " }";
    static cl_kernel stages[]{kernelOf(source.c_str()),
                              kernelOf("kernel void k(global int* a) { ++a[get_global_id(0)]; }")};
    for (auto* stage : stages)
        clSetKernelArg(stage, 0, sizeof(cl_mem), &data), launch(stage, nullptr, 1);
}

/// Two queues take turns, each with a buffer of its own.
void takeTurns(const char* source, cl_mem data, cl_mem table)
{
    static auto* other = clCreateCommandQueue(context, device, 0, nullptr);
    options = "-cl-std=CL2.0";
    launch(over(source, {data}), nullptr, 1), clFinish(queue);
    launch(over(source, {table}), nullptr, 1, other), clFinish(other);
}

void buildWithLongOptions(int step, cl_mem data)
{
    options = std::string(1 << 16, ' ') + "-DSTEP=" + std::to_string(step);
    auto* kernel = kernelOf("kernel void k(global int* a) { *a += STEP; }");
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

void sendToAnotherContext()
{
    static auto* other = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    static auto* itsQueue = clCreateCommandQueue(other, device, 0, nullptr);
    static auto* there = clCreateBuffer(other, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
    int first = 0;
    clEnqueueWriteBuffer(itsQueue, there, CL_TRUE, 0, bytes, host.data(), 0, nullptr, nullptr);
    clEnqueueReadBuffer(itsQueue, there, CL_TRUE, 0, sizeof first, &first, 0, nullptr, nullptr);
}

void run(const std::string& name, cl_mem data, cl_mem table)
{
    cl_event events[rounds];
    const std::map<std::string, std::function<void(int)>> scenes{
        {"awaited-read",
         [&](int i) {
             launch(adding(data, table)), download(data, CL_FALSE, events + i), launch(adding(data, table)),
                 clWaitForEvents(1, events + i);
         }},
        {"clone",
         [&](int) {
             static auto* clone = clCloneKernel(adding(data, table), nullptr);
             host.assign(items, 0), upload(data), launch(clone);
         }},
        {"relay",
         [&](int) {
             host.assign(items, 0), launch(adding(data, table)), download(data, CL_FALSE), upload(table, CL_FALSE),
                 clFinish(queue);
         }},
        {"relay-into-a-map",
         [&](int) {
             void* mapped = clEnqueueMapBuffer(queue, table, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes, 0,
                                               nullptr, nullptr, nullptr);
             std::memset(mapped, 0, bytes), launch(slow(data), nullptr, 1);
             clEnqueueReadBuffer(queue, data, CL_FALSE, 0, bytes, mapped, 0, nullptr, nullptr);
             clEnqueueUnmapMemObject(queue, table, mapped, 0, nullptr, nullptr), launch(adding(data, table));
         }},
        {"relay-by-an-event",
         [&](int i) {
             static auto* other = clCreateCommandQueue(context, device, 0, nullptr);
             host.assign(items, 0), launch(slow(data), nullptr, 1), download(data, CL_FALSE, events + i);
             clEnqueueWriteBuffer(other, table, CL_FALSE, 0, bytes, host.data(), 1, events + i, nullptr);
             clFlush(queue), launch(adding(data, table), nullptr, items, other), clFinish(other);
         }},
        {"table-after-an-event",
         [&](int i) {
             launch(adding(data, table), events + i);
             clEnqueueWriteBuffer(queue, table, CL_FALSE, 0, bytes, host.data(), 1, events + i, nullptr);
         }},
        {"image-of-a-buffer",
         [&](int) {
             static auto* image = imageOf(table);
             const cl_int colour[4]{5, 5, 5, 5};
             const std::size_t origin[3]{}, region[3]{1, 1, 1};
             upload(table),
                 clEnqueueWriteImage(queue, image, CL_TRUE, origin, region, 0, 0, colour, 0, nullptr, nullptr);
             launch(adding(data, table));
         }},
        {"part-of-a-buffer",
         [&](int) {
             static auto* part = partOf(table, bytes / 2);
             upload(table), launch(adding(part, data), nullptr, 1024);
         }},
        {"system-svm", [&](int) { launchOnAddress(host.data(), table); }},
        {"four-back",
         [&](int i) {
             launch(adding(data, table), events + i);
             if (i >= 4)
                 clWaitForEvents(1, events + i - 4);
         }},
        {"two-queues",
         [&](int) {
             static auto* other = clCreateCommandQueue(context, device, 0, nullptr);
             launch(adding(data, table)), launch(adding(data, table)), clFinish(queue);
             launch(adding(table, data), nullptr, items, other), clFinish(other);
         }},
        {"turns-with-a-variable",
         [&](int) {
             takeTurns("void f(const int a) {} int n; kernel void k(global int* a) { *a = ++n; }", data, table);
         }},
        {"turns-with-an-array",
         [&](int) {
             takeTurns("global int n[2] = {1, 2}; kernel void k(global int* a) { *a = ++n[1]; }", data, table);
         }},
        {"turns-with-a-static",
         [&](int) { takeTurns("kernel void k(global int* a) { static int n; *a = ++n; }", data, table); }},
        {"turns-with-constants",
         [&](int) {
             takeTurns("#define N 2\ntypedef struct { int a; } T; struct S { int b[N]; }; enum { A = 1 }; int f(int);"
                       "constant int c[] = {1}; kernel void k(global int* a) { static constant int d = 1; int e;"
                       "*a += c[0] + d; }",
                       data, table);
         }},
        {"contexts-side-by-side",
         [&](int) {
             static const std::function<void()> launchers[]{launcherInNewContext(), launcherInNewContext()};
             launchers[0](), launchers[1]();
         }},
        {"contexts-in-turn", [&](int i) { i < 4 ? launcherInNewContext()() : void(); }},
        {"first-build-unused",
         [&](int i) {
             if (auto* kernel = i < 4 ? kernelOf("kernel void k() {}") : nullptr; kernel && i > 0)
                 launch(kernel, nullptr, 1);
         }},
        {"long-options", [&](int i) { i < 4 ? buildWithLongOptions(std::min(i, 2), data) : void(); }},
        {"poked", [&](int i) { host[999] += i % 10 == 9, upload(data), launch(adding(data, table)), download(data); }},
        {"const-cast-away",
         [&](int) {
             upload(table),
                 launch(over("kernel void k(const global int* a) { ++((global int*)(a + 1))[0]; }", {table}));
         }},
        {"const-cast-from-an-alias",
         [&](int) {
             upload(table), launch(over("kernel void k(const global int* a) { const global int *b = a + 1, *c = &b[1];"
                                        "++*(global int*)c; }",
                                        {table}));
         }},
        {"const-cast-in-a-function",
         [&](int) {
             upload(table), launch(over("typedef global int* Out; void f(int n, const global int* p) { *(Out)p += n; }"
                                        "kernel void k(const global int* a) { f(min(1, 2), a); }",
                                        {table}));
         }},
        {"const-cast-through-a-number",
         [&](int) {
             upload(table), launch(over("kernel void k(const global int* a) { ++*(global int*)(size_t)a; }", {table}));
         }},
        {"const-lost-in-a-union",
         [&](int i) {
             host.assign(items, 0), upload(table);
             launch(
                 over("kernel void k(const global int* a) { union { const global int* in; global int* out; } u = {a};"
                      "u.out[get_global_id(0)] = 1; }",
                      {table}));
             if (i == rounds - 1)
                 download(table);
         }},
        {"const-beside-a-cast",
         [&](int) {
             upload(table), launch(over("kernel void k(global int* a, const global int* b) { global int* p = a + b[0];"
                                        "*(global uint*)p = b[1]; }",
                                        {data, table}));
         }},
        {"const-discarded",
         [&](int) {
             upload(table),
                 launch(over("void f(global int* p) { ++*p; } kernel void k(const global int* a) { f(a); }", {table}));
         }},
        {"two-contexts", [&](int) { launch(adding(data, table)), download(data), sendToAnotherContext(); }},
        {"printing",
         [&](int) {
             launch(over("kernel void k(global int* a) { printf(\"}%d\\n\", *a); }", {data}), nullptr, 1),
                 clFinish(queue);
         }},
        {"beside-a-printing-kernel",
         [&](int) {
             launch(over("kernel void j() { printf(\"{\"); } kernel void k(global int* a) { ++*a; }", {data}), nullptr,
                    1),
                 clFinish(queue);
         }},
        {"printing-through-a-macro",
         [&](int) {
             launchAndWait("#define SAY(x) \\\n say(x)\nvoid say(int x) { printf(\"%d\", x); }\nkernel void k(global "
                           "int* a) { SAY(*a); }",
                           data);
         }},
        {"printing-in-a-made-kernel",
         [&](int) {
             launchAndWait("#define MAKE(n) kernel void n(global int* a) { printf(\"%d\", *a); }\nMAKE(k)", data);
         }},
        {"beside-an-unused-macro",
         [&](int) { launchAndWait("#define SAY(x) printf(\"%d\", x)\nkernel void k(global int* a) { ++*a; }", data); }},
        {"waited-by-a-marker",
         [&](int i) {
             launch(adding(data, table)), clEnqueueMarkerWithWaitList(queue, 0, nullptr, events + i),
                 clWaitForEvents(1, events + i);
         }},
        {"table-that-is-migrated",
         [&](int) {
             upload(table), clEnqueueMigrateMemObjects(queue, 1, &data, 0, 0, nullptr, nullptr),
                 launch(adding(data, table));
         }},
        {"table-that-is-given-up",
         [&](int) {
             upload(table), launch(adding(data, table)),
                 clEnqueueMigrateMemObjects(queue, 1, &table, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, nullptr,
                                            nullptr);
         }},
        {"table-that-is-looked-at",
         [&](int) {
             int first = 0;
             upload(table), launch(adding(data, table)),
                 clEnqueueReadBuffer(queue, table, CL_TRUE, 0, 4, &first, 0, nullptr, nullptr);
         }},
        {"table-beside-an-idle-event",
         [&](int i) { events[i] = clCreateUserEvent(context, nullptr), upload(table), launch(adding(data, table)); }},
        {"table-behind-an-event",
         [&](int i) {
             events[i] = clCreateUserEvent(context, nullptr);
             clEnqueueWriteBuffer(queue, table, CL_FALSE, 0, bytes, host.data(), 1, events + i, nullptr);
             launch(adding(data, table)), clSetUserEventStatus(events[i], CL_COMPLETE), clFinish(queue);
         }},
        {"table-and-accumulator", [&](int) { upload(table), upload(data), launch(adding(data, table)); }},
        {"status-checked",
         [&](int i) {
             launch(adding(data, table), events + i), clFinish(queue);
             clGetEventInfo(events[i], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(cl_int), host.data(), nullptr);
         }},
        {"filled-scratch",
         [&](int) {
             auto* scratch = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, host.data(), nullptr);
             launch(adding(scratch, table)), clFinish(queue), clReleaseMemObject(scratch);
         }},
        {"guarded-scratch",
         [&](int) {
             static cl_mem last = zeros();
             auto* gate = clCreateUserEvent(context, nullptr);
             clEnqueueBarrierWithWaitList(queue, 1, &gate, nullptr);
             auto* next =
                 clCreateBuffer(context, CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS, bytes, host.data(), nullptr);
             clSetMemObjectDestructorCallback(next, [](cl_mem, void*) {}, nullptr);
             launch(adding(next, last)), clSetUserEventStatus(gate, CL_COMPLETE), clReleaseEvent(gate);
             clReleaseMemObject(std::exchange(last, next));
         }},
        {"fields-in-maps",
         [&](int i) {
             for (std::size_t offset = 0; offset < bytes; offset += 1024) {
                 void* record = clEnqueueMapBuffer(queue, table, CL_TRUE, CL_MAP_WRITE, offset, 1024, 0, nullptr,
                                                   nullptr, nullptr);
                 *static_cast<int*>(record) = i;
                 clEnqueueUnmapMemObject(queue, table, record, 0, nullptr, nullptr);
             }
             launch(adding(data, table));
         }},
        {"kept-for-nothing", [&](int) { launch(adding(zeros(), table)); }},
        {"kept-mapped",
         [&](int) {
             auto* result = zeros();
             launch(adding(result, table));
             clEnqueueMapBuffer(queue, result, CL_TRUE, CL_MAP_READ, 0, bytes, 0, nullptr, nullptr, nullptr);
         }},
        {"kept-for-its-part",
         [&](int i) {
             static std::vector<cl_mem> parts;
             auto* result = zeros();
             parts.push_back(partOf(result, 0)), launch(adding(result, table));
             for (auto* part : i == rounds - 1 ? parts : std::vector<cl_mem>())
                 clEnqueueReadBuffer(queue, part, CL_TRUE, 0, 4, host.data(), 0, nullptr, nullptr);
         }},
        {"kept-in-fine-grain",
         [&](int) {
             launchOnAddress(clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, bytes, 0), table);
         }},
        {"kept-in-svm-until-copied",
         [&](int i) {
             static std::vector<void*> results;
             launchOnAddress(results.emplace_back(clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, 0)), table);
             for (auto* result : i == rounds - 1 ? results : std::vector<void*>())
                 clEnqueueSVMMemcpy(queue, CL_TRUE, host.data(), result, 4, 0, nullptr, nullptr);
         }},
        {"edited-in-a-map",
         [&](int i) {
             static auto* large = clCreateBuffer(context, CL_MEM_READ_WRITE, 64 * bytes, nullptr, nullptr);
             auto* mapped = static_cast<int*>(
                 clEnqueueMapBuffer(queue, large, CL_TRUE, CL_MAP_WRITE, 0, 64 * bytes, 0, nullptr, nullptr, nullptr));
             mapped[999] = i;
             clEnqueueUnmapMemObject(queue, large, mapped, 0, nullptr, nullptr), launch(adding(data, large));
         }},
        {"round-trip", [&](int) { upload(data), launch(adding(data, table)), download(data); }},
        {"round-trip-with-waits",
         [&](int) { upload(data, CL_FALSE), launch(adding(data, table)), download(data, CL_FALSE), clFinish(queue); }},
        {"round-trip-without-waits",
         [&](int) { upload(data, CL_FALSE), launch(adding(data, table)), download(data, CL_FALSE); }},
        {"round-trip-to-the-other-half",
         [&](int) {
             launch(adding(data, table));
             clEnqueueReadBuffer(queue, data, CL_TRUE, 0, bytes / 2, host.data(), 0, nullptr, nullptr);
             clEnqueueWriteBuffer(queue, data, CL_TRUE, bytes / 2, bytes / 2, host.data(), 0, nullptr, nullptr);
         }},
        {"restored-without-waits",
         [&](int) { download(data, CL_FALSE), launch(adding(data, table)), upload(data, CL_FALSE); }},
        {"const-table", [&](int) { upload(table), launch(adding(data, table)); }},
        {"mapped-table", [&](int) { throughAMap(table, CL_MAP_WRITE_INVALIDATE_REGION), launch(adding(data, table)); }},
        {"looked-at-through-a-map",
         [&](int) {
             launch(adding(data, table));
             void* mapped = clEnqueueMapBuffer(queue, data, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr,
                                               nullptr, nullptr);
             clEnqueueUnmapMemObject(queue, data, mapped, 0, nullptr, nullptr);
         }},
        {"fetched-table", [&](int) { launch(adding(data, table)), download(table); }},
        {"copied-table",
         [&](int) {
             auto* fresh = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, host.data(), nullptr);
             launch(adding(data, fresh)), clReleaseMemObject(fresh);
         }},
        {"copied-image", [&](int) { launchOnNewImage(data, 128); }},
        {"image-in-other-shapes", [&](int i) { launchOnNewImage(data, 8 << i % 4); }},
        {"round-trip-of-a-sparse-result",
         [&](int) {
             launch(over("kernel void k(global int* a) { ++a[1000]; }", {data}), nullptr, 1), download(data),
                 upload(table), launch(adding(table, table));
         }},
        {"table-that-is-only-read",
         [&](int) {
             upload(table), launch(over("kernel void k(global int* a, global int* b) { a[0] += b[0]; }", {data, table}),
                                   nullptr, 1);
         }},
        {"table-that-an-option-writes",
         [&](int) {
             options = "-DSTEP=b[0]++", upload(table),
             launch(over("kernel void k(global int* a, global int* b) { a[0] += b[0]; STEP; }", {data, table}), nullptr,
                    1);
         }},
        {"flag-in-a-rectangle",
         [&](int) {
             const std::size_t origin[3]{}, region[]{4, 1, 1};
             host[0] = 0;
             clEnqueueWriteBufferRect(queue, table, CL_TRUE, origin, origin, region, 0, 0, 0, 0, host.data(), 0,
                                      nullptr, nullptr);
             launch(over("kernel void k(global int* a, global int* b) { if (++*a == 1000) *b = 1; }", {data, table}),
                    nullptr, 1);
             clEnqueueReadBufferRect(queue, table, CL_TRUE, origin, origin, region, 0, 0, 0, 0, host.data(), 0, nullptr,
                                     nullptr);
         }},
        {"unread-image",
         [&](int i) { host[0] = 2 * i, uploadToImage(128), ++host[0], launchOnImage(data, uploadToImage(128)); }},
        {"image-with-new-rows",
         [&](int i) { host[0] = 2 * i, uploadToImage(128), ++host[0], launchOnImage(data, uploadToImage(127)); }},
        {"padded-image", [&](int i) { host[128] = i, launchOnImage(data, uploadToImage(128, 1024)); }},
        {"padded-image-that-changes",
         [&](int i) { host[127 * 256 + 127] = i, launchOnImage(data, uploadToImage(128, 1024)); }},
        {"rectangle",
         [&](int i) {
             host[2 * 256 + 3] = host[2 * 256 + 132] = i, moveRectangle(clEnqueueWriteBufferRect, table),
                            launch(adding(data, table));
         }},
        {"rectangle-that-changes",
         [&](int i) {
             host[101 * 256 + 131] = i, moveRectangle(clEnqueueWriteBufferRect, table), launch(adding(data, table));
         }},
        {"rectangle-that-moves",
         [&](int i) { moveRectangle(clEnqueueWriteBufferRect, table, i), launch(adding(data, table)); }},
        {"round-trip-of-a-rectangle",
         [&](int) {
             launch(adding(data, table)), moveRectangle(clEnqueueReadBufferRect, data),
                 moveRectangle(clEnqueueWriteBufferRect, data);
         }},
        {"table-with-a-rectangle-looked-at",
         [&](int) { upload(table), launch(adding(data, table)), moveRectangle(clEnqueueReadBufferRect, table); }},
        {"unread", [&](int i) { host[0] = i, upload(table), launch(adding(data, data)); }},
        {"map-to-write", [&](int i) { host[0] = i, throughAMap(table, CL_MAP_WRITE), launch(adding(data, table)); }},
        {"beside-fine-grain",
         [&](int) {
             static void* fine = clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, 64, 0);
             launch(adding(data, fine ? table : nullptr)), clFinish(queue);
         }},
        {"two-stages", [&](int) { runStages("a[get_global_id(0)] *= 3;", data); }},
        {"two-stages-with-a-sum", [&](int) { runStages("atomic_add(a, 3);", data); }},
        {"twins", [&](int) {
             static cl_kernel twins[]{kernelOf("kernel void k(global int* a) { a[get_global_id(0)] *= 3; }"),
                                      adding(data, table)};
             clSetKernelArg(twins[0], 0, sizeof(cl_mem), &data);
             launch(twins[0]), launch(twins[1]);
         }}};
    for (int round = 0; round < rounds; ++round)
        scenes.at(name)(round);
    download(data);
}

} // namespace

int main(int, char** argv)
{
    cl_platform_id platform = nullptr;
    cl_device_id devices[2]{};
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, nullptr);
    for (auto* one : devices)
        if ((device = one) && !queue) {
            context = clCreateContext(nullptr, devices[1] ? 2 : 1, devices, nullptr, nullptr, nullptr);
            queue = clCreateCommandQueue(context, device, 0, nullptr);
        } else if (one) {
            clCreateCommandQueue(context, device, 0, nullptr);
        }
    device = devices[0];
    run(argv[1], zeros(), zeros());
}
