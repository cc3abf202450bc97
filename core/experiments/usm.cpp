// Moving data into and out of Intel's unified shared memory.
#include "experiments/support.h"

#include <CL/cl_ext.h>
#include <cstring>

namespace clscope {
namespace {

enum class UsmKind { Host, Device, Shared };

class UsmMemory : public RemoteMemory {
public:
    UsmMemory(DeviceBench& bench, UsmKind kind, Bytes size)
        : RemoteMemory(bench, size), m_copy(CL_EXTENSION(bench, clEnqueueMemcpyINTEL)),
          m_free(CL_EXTENSION(bench, clMemBlockingFreeINTEL))
    {
        bench.pool().reserve(bench, kind == UsmKind::Host ? MemoryKind::Pinned : MemoryKind::Device, size);
        const auto allocate = [&](cl_int* status) {
            return kind == UsmKind::Host
                       ? CL_EXTENSION(bench, clHostMemAllocINTEL)(bench.context(), nullptr, size, 0, status)
                   : kind == UsmKind::Device
                       ? CL_EXTENSION(bench, clDeviceMemAllocINTEL)(bench.context(), bench.device(), nullptr, size, 0,
                                                                    status)
                       : CL_EXTENSION(bench, clSharedMemAllocINTEL)(bench.context(), bench.device(), nullptr, size, 0,
                                                                    status);
        };
        data = static_cast<std::byte*>(cl::make(allocate, "allocating USM"));
    }
    ~UsmMemory() override { m_free(m_bench.context(), data); }
    UsmMemory(const UsmMemory&) = delete;
    UsmMemory& operator=(const UsmMemory&) = delete;

    void put(Bytes offset, Bytes size, const void* from) const override { copy(data + offset, from, size); }
    void get(Bytes offset, Bytes size, void* to) const override { copy(to, data + offset, size); }
    void bindTo(const cl::Kernel& kernel, cl_uint index) const
    {
        cl::check(CL_EXTENSION(m_bench, clSetKernelArgMemPointerINTEL)(kernel.get(), index, data),
                  "clSetKernelArgMemPointerINTEL");
    }

    std::byte* data = nullptr;

private:
    void copy(void* to, const void* from, Bytes size) const
    {
        cl::check(m_copy(m_bench.queue().get(), CL_FALSE, to, from, size, 0, nullptr, nullptr), "clEnqueueMemcpyINTEL");
    }

    clEnqueueMemcpyINTEL_fn m_copy;
    clMemBlockingFreeINTEL_fn m_free;
};

Prepare withDeviceMemory(Direction direction, bool fromHostUsm)
{
    return [=](DeviceBench& bench, const Case& point) {
        const Bytes size = point.x;
        auto* device = bench.keep<UsmMemory>(bench, UsmKind::Device, size);
        auto* host = fromHostUsm
                         ? bench.keep<HostMemory>(bench, size, bench.keep<UsmMemory>(bench, UsmKind::Host, size)->data)
                         : bench.paged(size);
        return Trial{.work = static_cast<double>(size),
                     .checks = {transfers(direction, host, device)},
                     .timed = [=, &queue = bench.queue()](Stopwatch&) {
                         if (direction == Direction::Upload)
                             device->put(0, size, host->data);
                         else
                             device->get(0, size, host->data);
                         queue.finish();
                     }};
    };
}

Prepare writtenByTheHost(UsmKind kind)
{
    return [=](DeviceBench& bench, const Case& point) {
        const Bytes size = point.x;
        const auto* usm = bench.keep<UsmMemory>(bench, kind, size);
        auto* target = bench.keep<HostMemory>(bench, size, usm->data);
        auto* source = bench.paged(size);
        const Touch touch(bench, *usm, size);
        return Trial{.work = static_cast<double>(size),
                     .checks = {copies(source, target), touch.checkSeeing(target)},
                     .timed = [=](Stopwatch&) {
                         std::memcpy(target->data, source->data, size);
                         touch();
                     }};
    };
}

std::function<void(DeviceBench&)> needsUsm(const char* capabilities)
{
    return [=](DeviceBench& bench) {
        needsExtension(bench, "cl_intel_unified_shared_memory");
        if (bench.properties().list(capabilities).empty())
            throw Unsupported("the device has no USM of this kind");
    };
}

} // namespace

Experiments usmExperiments()
{
    const auto host = needsUsm("CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL");
    const auto device = needsUsm("CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL");
    return {{.info = {.id = "usm.transfer",
                      .title = "USM transfers",
                      .measures = "How fast data gets into Intel's device, shared and host memory so that a kernel can "
                                  "use it, and back out of device memory.",
                      .reading = "Shared memory moves when it is touched, which is convenient; the gap to device "
                                 "memory is the price. It has been run on Intel's CPU runtime only.",
                      .counting = bytesOnce,
                      .role = role::usm},
             .variants = {
                 {{"device-paged",
                   "device, from paged",
                   "clDeviceMemAllocINTEL once; then clEnqueueMemcpyINTEL",
                   "",
                   {trait::baseline}},
                  withDeviceMemory(Direction::Upload, false),
                  device},
                 {{"device-host",
                   "device, from host USM",
                   "the same from clHostMemAllocINTEL's memory",
                   "",
                   {trait::pinned, trait::ownAllocation}},
                  withDeviceMemory(Direction::Upload, true),
                  host},
                 {{"shared", "shared", "clSharedMemAllocINTEL once; then memcpy, and a kernel that touches each page"},
                  writtenByTheHost(UsmKind::Shared),
                  needsUsm("CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL")},
                 {{"host", "host", "clHostMemAllocINTEL once; then the same"},
                  writtenByTheHost(UsmKind::Host),
                  host,
                  probeHostResidence},
                 {{"device-back", "device, back to host USM", "clEnqueueMemcpyINTEL", "", {trait::readsBack}},
                  withDeviceMemory(Direction::Download, true),
                  host}}}};
}

} // namespace clscope
