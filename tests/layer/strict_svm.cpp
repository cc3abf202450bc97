// Fails the SVM mistakes that CPU drivers forgive: unbalanced maps, and indirect pointers that were not declared.
#include "layer.h"

#include <cstring>
#include <map>
#include <set>

namespace layer {
namespace {

struct Allocation {
    size_t size;
    int maps = 0;
};

std::map<const void*, Allocation> allocations;
std::map<cl_kernel, std::map<cl_uint, const void*>> arguments;
std::map<cl_kernel, std::set<const void*>> declared;
cl_icd_dispatch next;

cl_int refuse(const char* why)
{
    record(why);
    return CL_INVALID_OPERATION;
}

cl_int inspect(cl_kernel kernel)
{
    for (const auto& [index, pointer] : arguments[kernel]) {
        if (!allocations.contains(pointer))
            continue;
        record("inspected");
        // An argument's memory is searched for the addresses of other allocations.
        std::set<const void*> reached{pointer};
        const auto* words = static_cast<const void* const*>(pointer);
        for (size_t i = 0; i < allocations.at(pointer).size / sizeof(void*); ++i)
            if (allocations.contains(words[i]))
                reached.insert(words[i]);
        for (const auto* address : reached) {
            if (address != pointer && !declared[kernel].contains(address))
                return refuse("undeclared pointer");
            if (allocations.at(address).maps != 0)
                return refuse("used while mapped");
        }
    }
    return CL_SUCCESS;
}

} // namespace

void installStrictSvm(cl_icd_dispatch& table)
{
    next = table;
    table.clSVMAlloc = [](cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
        void* address = next.clSVMAlloc(context, flags, size, alignment);
        std::memset(address, 0, size); // recycled memory may hold old pointers
        allocations[address] = {size};
        return address;
    };
    table.clSVMFree = [](cl_context context, void* address) {
        if (allocations[address].maps != 0)
            record("freed while mapped");
        allocations.erase(address);
        next.clSVMFree(context, address);
    };
    table.clEnqueueSVMMap = [](cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* address, size_t size,
                               cl_uint count, const cl_event* list, cl_event* event) {
        return allocations[address].maps++ != 0
                   ? refuse("mapped twice")
                   : next.clEnqueueSVMMap(queue, blocking, flags, address, size, count, list, event);
    };
    table.clEnqueueSVMUnmap = [](cl_command_queue queue, void* address, cl_uint count, const cl_event* list,
                                 cl_event* event) {
        return --allocations[address].maps != 0 ? refuse("unmapped twice")
                                                : next.clEnqueueSVMUnmap(queue, address, count, list, event);
    };
    table.clSetKernelArgSVMPointer = [](cl_kernel kernel, cl_uint index, const void* address) {
        arguments[kernel][index] = address;
        return next.clSetKernelArgSVMPointer(kernel, index, address);
    };
    table.clSetKernelExecInfo = [](cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void* value) {
        const auto* pointers = static_cast<const void* const*>(value);
        if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS && setting("strict") != "forgetful")
            declared[kernel] = std::set<const void*>(pointers, pointers + size / sizeof(void*));
        return next.clSetKernelExecInfo(kernel, name, size, value);
    };
    table.clReleaseKernel = [](cl_kernel kernel) {
        arguments.erase(kernel);
        declared.erase(kernel);
        return next.clReleaseKernel(kernel);
    };
    table.clEnqueueNDRangeKernel = [](cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                      const size_t* offset, const size_t* global, const size_t* local, cl_uint count,
                                      const cl_event* list, cl_event* event) {
        const cl_int status = inspect(kernel);
        return status != CL_SUCCESS
                   ? status
                   : next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, list, event);
    };
}

} // namespace layer
