// Loops whose next upload is, or is not, made from the last result. The argument names one.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace {

constexpr std::size_t items = 1 << 16;
constexpr std::size_t bytes = 4 * items;

cl_command_queue queue;

void upload(cl_mem buffer, const void* from, std::size_t size = bytes)
{
    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, size, from, 0, nullptr, nullptr);
}

void download(cl_mem buffer, void* to, std::size_t size = bytes)
{
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, to, 0, nullptr, nullptr);
}

void copy(void* to, const void* from)
{
    clEnqueueSVMMemcpy(queue, CL_TRUE, to, from, bytes, 0, nullptr, nullptr);
}

void whileMapped(cl_mem buffer, cl_map_flags flags, const std::function<void(int*)>& use)
{
    void* mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, 0, bytes, 0, nullptr, nullptr, nullptr);
    use(static_cast<int*>(mapped));
    clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr);
}

} // namespace

int main(int, char** argv)
{
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    auto* context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
    auto* in = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
    auto* out = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
    auto* pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, nullptr);
    void* staging =
        clEnqueueMapBuffer(queue, pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr, nullptr);
    void* svm = clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, 0);
    std::vector<int> host(items);
    std::vector<int> other(items);
    upload(in, other.data()), upload(out, other.data());

    const auto edit = [](int* data) { ++data[5]; };
    const auto fill = [](int* data) { std::fill_n(data, items, 1); };
    const std::map<std::string, std::function<void(int)>> scenes{
        {"same-memory", [&](int) { download(out, host.data()), upload(in, host.data()); }},
        {"in-a-new-buffer",
         [&](int) {
             download(out, host.data());
             clReleaseMemObject(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, host.data(), nullptr));
         }},
        {"other-memory", [&](int) { download(out, host.data()), upload(in, other.data()); }},
        {"edited-in-a-map", [&](int) { whileMapped(in, CL_MAP_READ | CL_MAP_WRITE, edit); }},
        {"patched-in-a-map", [&](int) { whileMapped(in, CL_MAP_WRITE, edit); }},
        {"looked-at-and-replaced",
         [&](int) {
             whileMapped(in, CL_MAP_READ, [](int*) {}), whileMapped(in, CL_MAP_WRITE_INVALIDATE_REGION, fill);
         }},
        {"read-into-a-map",
         [&](int) { whileMapped(in, CL_MAP_WRITE_INVALIDATE_REGION, [&](int* data) { download(out, data); }); }},
        {"written-from-a-map", [&](int) { whileMapped(out, CL_MAP_READ, [&](int* data) { upload(in, data); }); }},
        {"from-pinned-memory", [&](int) { download(out, host.data()), upload(in, staging); }},
        {"svm", [&](int) { copy(host.data(), svm), copy(svm, host.data()); }},
        {"small-part", [&](int i) { download(out, host.data()), host[9] = i, upload(in, &host[8], 64); }},
        {"beside-a-later-download",
         [&](int) { download(out, host.data()), download(out, &host[8], 4), upload(in, &host[1024], 4096); }},
        {"one-value", [&](int i) { download(out, host.data(), 4), host[0] += i, upload(in, host.data(), 4); }},
        {"flag", [&](int) { download(out, host.data(), 4), host[0] = 0, upload(out, host.data(), 4); }}};
    for (int round = 0; round < 10; ++round)
        scenes.at(argv[1])(round);
    clFinish(queue);
}
