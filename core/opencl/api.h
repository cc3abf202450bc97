// The OpenCL C API with owned handles, and errors that name their call.
#pragma once

#include <CL/cl_ext.h>

#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

/// Calls a function that returns a status, and throws ClError if it fails.
#define CL_CALL(function, ...) ::clscope::cl::check(function(__VA_ARGS__), #function)
/// The same for a function that returns a value, and its status through a last argument, which is left out here.
#define CL_MAKE(function, ...)                                                                                         \
    ::clscope::cl::make([&](cl_int* status) { return function(__VA_ARGS__, status); }, #function)

namespace clscope::cl {

std::string errorName(cl_int code);

struct ClError : std::runtime_error {
    ClError(cl_int status, const std::string& call, const std::string& detail = {});
    cl_int code;
};

inline void check(cl_int status, const char* call)
{
    if (status != CL_SUCCESS)
        throw ClError(status, call);
}

template <class Function>
auto make(Function function, const char* call)
{
    cl_int status = CL_SUCCESS;
    const auto result = function(&status);
    check(status == CL_SUCCESS && !result ? CL_OUT_OF_RESOURCES : status, call);
    return result;
}

template <auto Release>
struct Releaser {
    void operator()(auto* object) const { Release(object); }
};

using SubDevice = std::unique_ptr<_cl_device_id, Releaser<clReleaseDevice>>;
using Context = std::unique_ptr<_cl_context, Releaser<clReleaseContext>>;
using QueueHandle = std::unique_ptr<_cl_command_queue, Releaser<clReleaseCommandQueue>>;
using Mem = std::unique_ptr<_cl_mem, Releaser<clReleaseMemObject>>;
using Program = std::unique_ptr<_cl_program, Releaser<clReleaseProgram>>;
using KernelHandle = std::unique_ptr<_cl_kernel, Releaser<clReleaseKernel>>;
using Event = std::unique_ptr<_cl_event, Releaser<clReleaseEvent>>;

/// The whole answer of a clGet…Info function, given all but its last three arguments.
template <class Function, class... Arguments>
std::string infoBytes(const char* call, Function function, Arguments... arguments)
{
    std::size_t size = 0;
    check(function(arguments..., 0, nullptr, &size), call);
    check(size > (64U << 20) ? CL_INVALID_VALUE : CL_SUCCESS, call);
    std::string bytes(size, '\0');
    if (size)
        check(function(arguments..., size, bytes.data(), nullptr), call);
    return bytes;
}

#define CL_INFO(function, ...) ::clscope::cl::infoBytes(#function, function, __VA_ARGS__)

/// An answer narrower than the value fills its low bytes.
template <class Value>
Value as(const std::string& bytes)
{
    Value value{};
    std::memcpy(&value, bytes.data(), std::min(sizeof value, bytes.size()));
    return value;
}

template <class Item>
std::vector<Item> asList(const std::string& bytes)
{
    std::vector<Item> items;
    for (std::size_t at = 0; at + sizeof(Item) <= bytes.size(); at += sizeof(Item))
        items.push_back(as<Item>(bytes.substr(at, sizeof(Item))));
    return items;
}

inline std::string asText(const std::string& bytes)
{
    return bytes.substr(0, bytes.find('\0'));
}

} // namespace clscope::cl
