#include "opencl/memory_bus.h"

#include <dlfcn.h>
#include <memory>

namespace clscope::cl {

Properties memoryBus(const Properties& device)
{
    if (!device.contains("CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV"))
        return {};
    const std::unique_ptr<void, int (*)(void*)> cuda(::dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), ::dlclose);
    if (!cuda)
        return {};
    // Each of these answers 0 for success.
    const auto start = reinterpret_cast<int (*)(unsigned)>(::dlsym(cuda.get(), "cuInit"));
    const auto find = reinterpret_cast<int (*)(int*, const char*)>(::dlsym(cuda.get(), "cuDeviceGetByPCIBusId"));
    const auto ask = reinterpret_cast<int (*)(int*, int, int)>(::dlsym(cuda.get(), "cuDeviceGetAttribute"));
    constexpr int memoryClockRate = 36;
    constexpr int globalMemoryBusWidth = 37;
    int card = 0;
    int kilohertz = 0;
    int bits = 0;
    if (!start || !find || !ask || start(0) != 0 || find(&card, device.text("PCI_ADDRESS").c_str()) != 0 ||
        ask(&kilohertz, memoryClockRate, card) != 0 || ask(&bits, globalMemoryBusWidth, card) != 0)
        return {};
    Properties bus;
    bus["MEMORY_CLOCK_FREQUENCY"] = static_cast<std::uint64_t>(kilohertz / 1000);
    bus["MEMORY_BUS_WIDTH"] = static_cast<std::uint64_t>(bits);
    return bus;
}

} // namespace clscope::cl
