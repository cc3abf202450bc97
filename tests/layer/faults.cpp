// Wrong data, lost commands, crashes, hangs, bad clocks, and a link of known latency and rate.
// Commands are write, read, copy, svm, migrate, unmap and kernel. "size" limits a fault to commands of that size or
// more.
#include "layer.h"

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <map>
#include <thread>

namespace layer {
namespace {

using Clock = std::chrono::steady_clock;

/// The last launch, if it was of a kernel whose events are to be a hundred times too short.
cl_event hastyEvent = nullptr;

bool strikes(const std::string& fault, const std::string& command, size_t size = SIZE_MAX)
{
    static std::map<std::string, long> counts;
    if (setting(fault) != command || static_cast<double>(size) < number("size") ||
        ++counts[fault] % static_cast<long>(number("every", 1)) != 0)
        return false;
    record(fault);
    return true;
}

/// Holds the queue up for the latency. Whoever waits for the queue pays for it.
void delay(cl_command_queue queue)
{
    below.clEnqueueNativeKernel(
        queue, [](void*) { std::this_thread::sleep_for(std::chrono::duration<double>(number("latency"))); }, nullptr, 0,
        0, nullptr, nullptr, 0, nullptr, nullptr);
}

bool isProfiled(cl_command_queue queue)
{
    cl_command_queue_properties bits = 0;
    below.clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof bits, &bits, nullptr);
    return (bits & CL_QUEUE_PROFILING_ENABLE) != 0;
}

/// Runs a command through the faults. `enqueue` takes how much of it to do.
template <class Enqueue>
cl_int perform(const char* command, cl_command_queue queue, size_t size, cl_event* event, Enqueue enqueue)
{
    const auto start = Clock::now();
    if (strikes("crash", command, size))
        std::abort();
    if (strikes("exit", command, size))
        std::_Exit(7);
    if (strikes("hang", command, size))
        std::this_thread::sleep_for(std::chrono::hours(1));
    if (strikes("exhaust", command, size))
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (strikes("chatter", command, size)) {
        std::printf("{\"done\":{}}\n");
        std::fflush(stdout);
        std::fputs(std::string(100000, 'x').c_str(), stderr);
    }
    if (strikes("drop", command, size))
        return below.clEnqueueMarkerWithWaitList(queue, 0, nullptr, event);
    const cl_int status = enqueue(size > 1 && strikes("half", command, size) ? size / 2 : size);
    if (setting("profiled") == command && isProfiled(queue) && strikes("profiled", command))
        delay(queue);
    if (setting("link") == command) {
        below.clFinish(queue);
        const auto end =
            start + std::chrono::duration<double>(number("latency") + static_cast<double>(size) / number("rate", 1e30));
        while (Clock::now() < end) {
        }
    }
    return status;
}

void installCommands(cl_icd_dispatch& table)
{
    table.clEnqueueWriteBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                                    const void* from, cl_uint count, const cl_event* list, cl_event* event) {
        return perform("write", queue, size, event, [&](size_t part) {
            return below.clEnqueueWriteBuffer(queue, buffer, blocking, offset, part, from, count, list, event);
        });
    };
    table.clEnqueueReadBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                                   void* to, cl_uint count, const cl_event* list, cl_event* event) {
        const cl_int status = perform("read", queue, size, event, [&](size_t part) {
            return below.clEnqueueReadBuffer(queue, buffer, blocking, offset, part, to, count, list, event);
        });
        if (strikes("corrupt", "read", size)) {
            below.clFinish(queue);
            static_cast<char*>(to)[size / 3] ^= 1;
        }
        return status;
    };
    table.clEnqueueCopyBuffer = [](cl_command_queue queue, cl_mem from, cl_mem to, size_t fromOffset, size_t toOffset,
                                   size_t size, cl_uint count, const cl_event* list, cl_event* event) {
        return perform("copy", queue, size, event, [&](size_t part) {
            return below.clEnqueueCopyBuffer(queue, from, to, fromOffset, toOffset, part, count, list, event);
        });
    };
    table.clEnqueueSVMMemcpy = [](cl_command_queue queue, cl_bool blocking, void* to, const void* from, size_t size,
                                  cl_uint count, const cl_event* list, cl_event* event) {
        return perform("svm", queue, size, event, [&](size_t part) {
            return below.clEnqueueSVMMemcpy(queue, blocking, to, from, part, count, list, event);
        });
    };
    table.clEnqueueUnmapMemObject = [](cl_command_queue queue, cl_mem buffer, void* address, cl_uint count,
                                       const cl_event* list, cl_event* event) {
        if (strikes("late", "unmap"))
            delay(queue);
        return below.clEnqueueUnmapMemObject(queue, buffer, address, count, list, event);
    };
    table.clEnqueueMigrateMemObjects = [](cl_command_queue queue, cl_uint objects, const cl_mem* buffers,
                                          cl_mem_migration_flags flags, cl_uint count, const cl_event* list,
                                          cl_event* event) {
        // Only a buffer that is somewhere else costs anything to move.
        static std::map<cl_mem, cl_command_queue> places;
        size_t size = 0;
        auto* place = flags & CL_MIGRATE_MEM_OBJECT_HOST ? nullptr : queue;
        if (places[*buffers] != place)
            below.clGetMemObjectInfo(*buffers, CL_MEM_SIZE, sizeof size, &size, nullptr);
        places[*buffers] = place;
        return perform("migrate", queue, size, event, [&](size_t) {
            return below.clEnqueueMigrateMemObjects(queue, objects, buffers, flags, count, list, event);
        });
    };
    table.clEnqueueNDRangeKernel = [](cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                      const size_t* offset, const size_t* global, const size_t* local, cl_uint count,
                                      const cl_event* list, cl_event* event) {
        const size_t group = local ? *local : 1;
        return perform("kernel", queue, *global / group, event, [&](size_t groups) {
            const size_t items = groups * group;
            const cl_int status = below.clEnqueueNDRangeKernel(
                queue, kernel, dimensions, offset, dimensions == 1 ? &items : global, local, count, list, event);
            char name[256] = "";
            if (event && !setting("hasty").empty() &&
                below.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, nullptr) == CL_SUCCESS)
                hastyEvent = std::string(name).starts_with(setting("hasty")) ? *event : nullptr;
            return status;
        });
    };
}

} // namespace

void installFaults(cl_icd_dispatch& table)
{
    installCommands(table);
    table.clGetEventProfilingInfo = [](cl_event event, cl_profiling_info name, size_t size, void* value,
                                       size_t* sizeOut) {
        const cl_int status = below.clGetEventProfilingInfo(event, name, size, value, sizeOut);
        auto& time = *static_cast<cl_ulong*>(value);
        if (cl_ulong start = 0; event == hastyEvent && name == CL_PROFILING_COMMAND_END) {
            below.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
            time = start + (time - start) / 100 + 1;
        }
        time = strikes("clock", "stuck")       ? name
               : strikes("clock", "slow")      ? time / 2
               : strikes("clock", "fast")      ? time * 42
               : strikes("clock", "backwards") ? ~time
                                               : time;
        return strikes("clock", "none") ? CL_PROFILING_INFO_NOT_AVAILABLE : status;
    };
    table.clSetKernelArgSVMPointer = [](cl_kernel kernel, cl_uint index, const void* address) {
        // A CPU device can use any memory, so it is handed some that the host never writes.
        static char untouched[1 << 20];
        return below.clSetKernelArgSVMPointer(kernel, index, strikes("stale", "svm") ? untouched : address);
    };
    table.clGetKernelArgInfo = [](cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t size, void* value,
                                  size_t* sizeOut) {
        return strikes("arguments", "untold") ? CL_KERNEL_ARG_INFO_NOT_AVAILABLE
                                              : below.clGetKernelArgInfo(kernel, index, name, size, value, sizeOut);
    };
    table.clBuildProgram = [](cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                              void(CL_CALLBACK * notify)(cl_program, void*), void* data) {
        return below.clBuildProgram(
            program, count, devices,
            options && std::strstr(options, "-DTILE") && strikes("break", "tiles") ? "-DTILE=undeclared" : options,
            notify, data);
    };
    table.clGetDeviceInfo = [](cl_device_id device, cl_device_info name, size_t size, void* value, size_t* sizeOut) {
        if (strikes("crash", "discovery"))
            std::abort();
        if (name == CL_DEVICE_MAX_CLOCK_FREQUENCY && strikes("device", "odd"))
            return CL_INVALID_VALUE;
        const cl_int status = below.clGetDeviceInfo(device, name, size, value, sizeOut);
        if (value && name == CL_DEVICE_NAME && size > 12 && strikes("device", "odd"))
            std::memcpy(value, "=<b>\xff\x1b[1m|", 10);
        if (value && name == CL_DEVICE_MAX_MEM_ALLOC_SIZE && strikes("device", "small"))
            *static_cast<cl_ulong*>(value) = 64 << 20;
        if (value && name == CL_DEVICE_MAX_WORK_ITEM_SIZES && strikes("device", "small"))
            *static_cast<size_t*>(value) = 24;
        if (value && name == CL_DEVICE_TYPE && strikes("device", "discrete"))
            *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
        if (value && name == CL_DEVICE_HOST_UNIFIED_MEMORY && strikes("device", "discrete"))
            *static_cast<cl_bool*>(value) = CL_FALSE;
        return status;
    };
}

} // namespace layer
