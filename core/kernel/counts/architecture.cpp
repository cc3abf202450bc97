#include "kernel/counts/architecture.h"

#include "model/errors.h"

namespace clscope::explain {
namespace {

/// The CUDA C++ Programming Guide, "Technical Specifications per Compute Capability". 90 stands for 9.0.
Architecture nvidia(std::uint64_t capability)
{
    const bool isForServers = capability == 80 || capability == 90 || capability / 10 == 10;
    Architecture gpu{.vendor = "NVIDIA", .macros = {"__NV_CL_C_VERSION=120"}};
    gpu.items = capability == 75 ? 1024 : capability < 75 || isForServers ? 2048 : 1536;
    gpu.groups = capability < 75 || isForServers ? 32 : capability < 89 ? 16 : 24;
    gpu.localMemory = KiB * (!isForServers ? (capability < 80 ? 64 : 100) : capability == 80 ? 164 : 228);
    gpu.firstCache = gpu.localMemory + 28 * KiB;
    return gpu;
}

/// The CDNA 3 and RDNA 3 instruction set references. RDNA runs 32 lanes, and its driver says so.
Architecture amd(unsigned lanes)
{
    return {.vendor = "AMD",
            .isTried = false,
            .lanes = lanes,
            .sector = 64,
            .registers = 131072,
            .localMemory = 64 * KiB,
            .firstCache = 32 * KiB,
            .dependentSlots = 4,
            .macros = {"__AMD__=1", "__AMDGCN__=1", "__AMDGPU__=1"}};
}

/// The oneAPI GPU Optimization Guide, for Xe. Its compiler may also choose 8 or 32 lanes.
Architecture intel()
{
    return {.vendor = "Intel",
            .isTried = false,
            .lanes = 16,
            .sector = 64,
            .line = 64,
            .banks = 16,
            .items = 128, // its compute unit is a vector engine, a sixteenth of a core
            .groups = 8,
            .registers = 8192,
            .localMemory = 8 * KiB,
            .firstCache = 12 * KiB,
            .dependentSlots = 4};
}

/// Two multiply-adds a cycle, each of four cycles, as on x86 cores since 2015.
Architecture cpu()
{
    return {.vendor = "CPU",
            .isCpu = true,
            .lanes = 1,
            .sector = 64,
            .line = 64,
            .firstCache = 32 * KiB,
            .dependentSlots = 8};
}

} // namespace

Architecture architectureOf(std::string_view vendor)
{
    const auto name = lowered(trimmed(vendor));
    if (name == "nvidia")
        return nvidia(90);
    if (name == "amd")
        return amd(64);
    if (name == "intel")
        return intel();
    throw InputError("--for takes nvidia, amd or intel; not \"" + oneLine(vendor) + "\".");
}

Architecture architectureOf(const Properties& device)
{
    if (device.isCpu())
        return cpu();
    switch (device.number("CL_DEVICE_VENDOR_ID")) {
    case 0x10DE:
        return nvidia(10 * device.number("CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV") +
                      device.number("CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV"));
    case 0x1002: return amd(device.number("CL_DEVICE_WAVEFRONT_WIDTH_AMD") == 32 ? 32 : 64);
    case 0x8086: return intel();
    default: return {.vendor = device.text("CL_DEVICE_VENDOR"), .isTried = false};
    }
}

} // namespace clscope::explain
