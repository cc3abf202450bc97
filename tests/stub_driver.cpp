// A driver that goes wrong before it offers any device. CLSCOPE_STUB says how and when, as in "crash@load".
#include <CL/cl.h>

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

bool reach(const std::string& moment)
{
    const char* setting = std::getenv("CLSCOPE_STUB");
    const std::string fault = setting ? setting : "";
    if (fault == "crash@" + moment)
        std::abort();
    if (fault == "exit@" + moment) {
        std::puts("no licence");
        std::exit(0);
    }
    if (fault == "hang@" + moment)
        ::sleep(3600);
    return true;
}

[[maybe_unused]] const bool loaded = reach("load");

cl_int platforms(cl_uint, cl_platform_id*, cl_uint*)
{
    reach("discovery");
    return CL_OUT_OF_HOST_MEMORY;
}

} // namespace

extern "C" void* clGetExtensionFunctionAddress(const char* name)
{
    return name == std::string("clIcdGetPlatformIDsKHR") ? reinterpret_cast<void*>(platforms) : nullptr;
}
