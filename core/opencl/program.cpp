#include "opencl/program.h"

#include "model/text.h"

namespace clscope::cl {
namespace {

constexpr std::size_t longestLog = 16384;

std::vector<cl_device_id> devicesOf(cl_context context)
{
    return asList<cl_device_id>(CL_INFO(clGetContextInfo, context, CL_CONTEXT_DEVICES));
}

Program build(cl_context context, Program program, const std::string& options)
{
    const cl_int status = clBuildProgram(program.get(), 0, nullptr, options.c_str(), nullptr, nullptr);
    if (status != CL_SUCCESS) {
        const auto log = CL_INFO(clGetProgramBuildInfo, program.get(), devicesOf(context).at(0), CL_PROGRAM_BUILD_LOG);
        throw BuildError(status, "clBuildProgram", std::string(trimmed(asText(log).substr(0, longestLog))));
    }
    return program;
}

} // namespace

Program buildSource(cl_context context, const std::string& source, const std::string& options)
{
    const char* text = source.c_str();
    return build(context, Program(CL_MAKE(clCreateProgramWithSource, context, 1, &text, nullptr)), options);
}

Program buildBinary(cl_context context, const std::vector<std::string>& binaries, const std::string& options)
{
    const auto devices = devicesOf(context);
    const auto sizes = mapped(binaries, [](const auto& binary) { return binary.size(); });
    auto starts =
        mapped(binaries, [](const auto& binary) { return reinterpret_cast<const unsigned char*>(binary.data()); });
    return build(context,
                 Program(CL_MAKE(clCreateProgramWithBinary, context, static_cast<cl_uint>(binaries.size()),
                                 devices.data(), sizes.data(), starts.data(), nullptr)),
                 options);
}

std::vector<std::string> binariesOf(cl_program program)
{
    auto binaries = mapped(asList<std::size_t>(CL_INFO(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES)),
                           [](std::size_t size) { return std::string(size, '\0'); });
    std::vector<char*> starts;
    for (auto& binary : binaries)
        starts.push_back(binary.data());
    CL_CALL(clGetProgramInfo, program, CL_PROGRAM_BINARIES, starts.size() * sizeof(char*), starts.data(), nullptr);
    return binaries;
}

Kernel::Kernel(cl_program program, const std::string& name) : m_handle(CL_MAKE(clCreateKernel, program, name.c_str()))
{
}

std::uint64_t Kernel::info(cl_device_id device, cl_kernel_work_group_info query) const
{
    return as<std::uint64_t>(CL_INFO(clGetKernelWorkGroupInfo, get(), device, query));
}

std::size_t Kernel::largestGroup(cl_device_id device) const
{
    const auto firstDimension = as<std::uint64_t>(CL_INFO(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES));
    return std::max<std::size_t>(1, std::min(firstDimension, info(device, CL_KERNEL_WORK_GROUP_SIZE)));
}

} // namespace clscope::cl
