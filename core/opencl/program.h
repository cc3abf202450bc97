// Programs and kernels.
#pragma once

#include "opencl/api.h"

#include <cstdint>

namespace clscope::cl {

/// Its message holds the build log.
struct BuildError : ClError {
    using ClError::ClError;
};

/// These build for every device of the context. They throw BuildError.
Program buildSource(cl_context context, const std::string& source, const std::string& options);
Program buildBinary(cl_context context, const std::vector<std::string>& binaries, const std::string& options);
/// One per device.
std::vector<std::string> binariesOf(cl_program program);

/// Kernel arguments that are not passed by value.
struct LocalMemory {
    std::size_t size;
};
struct SvmPointer {
    const void* address;
};

class Kernel {
public:
    Kernel(cl_program program, const std::string& name);

    cl_kernel get() const { return m_handle.get(); }
    /// A clGetKernelWorkGroupInfo query that yields one number.
    std::uint64_t info(cl_device_id device, cl_kernel_work_group_info query) const;
    /// The largest one-dimensional work-group, which may be below the device's.
    std::size_t largestGroup(cl_device_id device) const;

    /// Sets the arguments in order, from the first.
    template <class... Arguments>
    const Kernel& with(const Arguments&... arguments) const
    {
        cl_uint index = 0;
        (set(index++, arguments), ...);
        return *this;
    }

    template <class Value>
    void set(cl_uint index, const Value& value) const
    {
        if constexpr (requires { value.bindTo(*this, index); })
            value.bindTo(*this, index);
        else if constexpr (std::is_same_v<Value, LocalMemory>)
            CL_CALL(clSetKernelArg, get(), index, value.size, nullptr);
        else if constexpr (std::is_same_v<Value, SvmPointer>)
            CL_CALL(clSetKernelArgSVMPointer, get(), index, value.address);
        else
            CL_CALL(clSetKernelArg, get(), index, sizeof value, &value);
    }

private:
    KernelHandle m_handle;
};

} // namespace clscope::cl
