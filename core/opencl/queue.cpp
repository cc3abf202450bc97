#include "opencl/queue.h"

#include "model/units.h"

/// Calls an enqueue function with the order's wait list and event.
#define ENQUEUE(order, function, ...)                                                                                  \
    cl_event event = nullptr;                                                                                          \
    CL_CALL(function, get(), __VA_ARGS__, (order).after ? 1 : 0, (order).after ? &(order).after : nullptr,             \
            (order).done ? &event : nullptr);                                                                          \
    if ((order).done)                                                                                                  \
    (order).done->reset(event)

namespace clscope::cl {

Range line(std::size_t items, std::size_t local)
{
    return {.global = {local ? roundUp(items, local) : items, 1, 1}, .local = {local, 1, 1}};
}

EventTimes timesOf(cl_event event)
{
    const auto at = [&](cl_profiling_info moment) {
        cl_ulong time = 0;
        CL_CALL(clGetEventProfilingInfo, event, moment, sizeof time, &time, nullptr);
        return time;
    };
    return {at(CL_PROFILING_COMMAND_QUEUED), at(CL_PROFILING_COMMAND_SUBMIT), at(CL_PROFILING_COMMAND_START),
            at(CL_PROFILING_COMMAND_END)};
}

void wait(const Event& event)
{
    cl_event handle = event.get();
    CL_CALL(clWaitForEvents, 1, &handle);
}

Queue::Queue(cl_context context, cl_device_id device, bool profiling)
    : m_handle(CL_MAKE(clCreateCommandQueue, context, device, profiling ? CL_QUEUE_PROFILING_ENABLE : 0)),
      m_device(device)
{
}

void Queue::write(cl_mem buffer, std::size_t offset, std::size_t size, const void* from, Order order) const
{
    ENQUEUE(order, clEnqueueWriteBuffer, buffer, CL_FALSE, offset, size, from);
}

void Queue::read(cl_mem buffer, std::size_t offset, std::size_t size, void* to, Order order) const
{
    ENQUEUE(order, clEnqueueReadBuffer, buffer, CL_FALSE, offset, size, to);
}

void Queue::copy(cl_mem from, cl_mem to, std::size_t size) const
{
    CL_CALL(clEnqueueCopyBuffer, get(), from, to, 0, 0, size, 0, nullptr, nullptr);
}

void Queue::migrate(cl_mem buffer, cl_mem_migration_flags flags) const
{
    CL_CALL(clEnqueueMigrateMemObjects, get(), 1, &buffer, flags, 0, nullptr, nullptr);
}

void Queue::launch(const Kernel& kernel, const Range& range, Order order) const
{
    ENQUEUE(order, clEnqueueNDRangeKernel, kernel.get(), range.dimensions,
            range.offset == Range().offset ? nullptr : range.offset.data(), range.global.data(),
            range.local[0] ? range.local.data() : nullptr);
}

void Queue::svmCopy(void* to, const void* from, std::size_t size, Order order) const
{
    ENQUEUE(order, clEnqueueSVMMemcpy, CL_FALSE, to, from, size);
}

std::byte* Queue::map(cl_mem buffer, cl_map_flags flags, std::size_t size) const
{
    return static_cast<std::byte*>(
        CL_MAKE(clEnqueueMapBuffer, get(), buffer, CL_TRUE, flags, 0, size, 0, nullptr, nullptr));
}

void Queue::unmap(cl_mem buffer, void* address) const
{
    CL_CALL(clEnqueueUnmapMemObject, get(), buffer, address, 0, nullptr, nullptr);
}

void Queue::svmMap(void* address, cl_map_flags flags, std::size_t size) const
{
    CL_CALL(clEnqueueSVMMap, get(), CL_TRUE, flags, address, size, 0, nullptr, nullptr);
}

void Queue::svmUnmap(void* address) const
{
    CL_CALL(clEnqueueSVMUnmap, get(), address, 0, nullptr, nullptr);
}

} // namespace clscope::cl
