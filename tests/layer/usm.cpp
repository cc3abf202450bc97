// A little of Intel's unified shared memory, made from SVM, for drivers that lack it.
// As some real drivers do, it calls the loader's own exported functions.
#include "layer.h"

#include <map>

#include <dlfcn.h>

namespace layer {
namespace {

template <class Function>
Function exported(const char* name)
{
    return reinterpret_cast<Function>(::dlsym(RTLD_DEFAULT, name));
}

void* allocate(cl_context context, cl_device_id, const cl_ulong*, size_t size, cl_uint alignment, cl_int* status)
{
    void* memory = exported<decltype(&clSVMAlloc)>("clSVMAlloc")(context, CL_MEM_READ_WRITE, size, alignment);
    *status = memory ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
    return memory;
}

cl_int release(cl_context context, void* memory)
{
    below.clSVMFree(context, memory);
    return CL_SUCCESS;
}

} // namespace

void installUsm(cl_icd_dispatch& table)
{
    table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id, const char* name) {
        std::map<std::string, void*> functions{
            {"clDeviceMemAllocINTEL", reinterpret_cast<void*>(allocate)},
            {"clMemFreeINTEL", reinterpret_cast<void*>(release)},
            {"clEnqueueMemcpyINTEL", reinterpret_cast<void*>(below.clEnqueueSVMMemcpy)},
            {"clSetKernelArgMemPointerINTEL", reinterpret_cast<void*>(below.clSetKernelArgSVMPointer)}};
        return functions[name];
    };
}

} // namespace layer
