#include "opencl/names.h"

#include "model/formatted.h"

namespace clscope::cl {
namespace {

struct Name {
    std::int64_t value;
    const char* text;
};

#define N(constant)                                                                                                    \
    Name                                                                                                               \
    {                                                                                                                  \
        constant, #constant                                                                                            \
    }

std::vector<Name> namesFor(cl_uint query)
{
    switch (query) {
    case CL_DEVICE_TYPE:
        return {N(CL_DEVICE_TYPE_DEFAULT), N(CL_DEVICE_TYPE_CPU), N(CL_DEVICE_TYPE_GPU), N(CL_DEVICE_TYPE_ACCELERATOR),
                N(CL_DEVICE_TYPE_CUSTOM)};
    case CL_DEVICE_HALF_FP_CONFIG:
    case CL_DEVICE_SINGLE_FP_CONFIG:
    case CL_DEVICE_DOUBLE_FP_CONFIG:
        return {
            N(CL_FP_DENORM),       N(CL_FP_INF_NAN), N(CL_FP_ROUND_TO_NEAREST), N(CL_FP_ROUND_TO_ZERO),
            N(CL_FP_ROUND_TO_INF), N(CL_FP_FMA),     N(CL_FP_SOFT_FLOAT),       N(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)};
    case CL_DEVICE_EXECUTION_CAPABILITIES: return {N(CL_EXEC_KERNEL), N(CL_EXEC_NATIVE_KERNEL)};
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
        return {N(CL_DEVICE_AFFINITY_DOMAIN_NUMA),     N(CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE),
                N(CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE), N(CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE),
                N(CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE), N(CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE)};
    case CL_DEVICE_SVM_CAPABILITIES:
        return {N(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER), N(CL_DEVICE_SVM_FINE_GRAIN_BUFFER),
                N(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM), N(CL_DEVICE_SVM_ATOMICS)};
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
        return {N(CL_DEVICE_ATOMIC_ORDER_RELAXED),    N(CL_DEVICE_ATOMIC_ORDER_ACQ_REL),
                N(CL_DEVICE_ATOMIC_ORDER_SEQ_CST),    N(CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM),
                N(CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP), N(CL_DEVICE_ATOMIC_SCOPE_DEVICE),
                N(CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES)};
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
    case CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR:
        return {N(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), N(CL_QUEUE_PROFILING_ENABLE)};
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
        return {N(CL_DEVICE_QUEUE_SUPPORTED), N(CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT)};
    case CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR:
        return {N(CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR),
                N(CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR),
                N(CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR)};
    case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
        return {N(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR),
                N(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR)};
    case CL_DEVICE_FEATURE_CAPABILITIES_INTEL:
        return {N(CL_DEVICE_FEATURE_FLAG_DP4A_INTEL), N(CL_DEVICE_FEATURE_FLAG_DPAS_INTEL)};
    case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL:
        return {N(CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL), N(CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL),
                N(CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL),
                N(CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL)};
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return {N(CL_NONE), N(CL_READ_ONLY_CACHE), N(CL_READ_WRITE_CACHE)};
    case CL_DEVICE_LOCAL_MEM_TYPE: return {N(CL_NONE), N(CL_LOCAL), N(CL_GLOBAL)};
    case CL_DEVICE_PARTITION_PROPERTIES:
        return {N(CL_DEVICE_PARTITION_EQUALLY), N(CL_DEVICE_PARTITION_BY_COUNTS),
                N(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN), N(CL_DEVICE_PARTITION_BY_NAMES_INTEL)};
    case CL_IMAGE_FORMAT:
        return {N(CL_R),
                N(CL_A),
                N(CL_RG),
                N(CL_RA),
                N(CL_RGB),
                N(CL_RGBA),
                N(CL_BGRA),
                N(CL_ARGB),
                N(CL_INTENSITY),
                N(CL_LUMINANCE),
                N(CL_Rx),
                N(CL_RGx),
                N(CL_RGBx),
                N(CL_DEPTH),
                N(CL_DEPTH_STENCIL),
                N(CL_sRGB),
                N(CL_sRGBx),
                N(CL_sRGBA),
                N(CL_sBGRA),
                N(CL_ABGR),
                N(CL_SNORM_INT8),
                N(CL_SNORM_INT16),
                N(CL_UNORM_INT8),
                N(CL_UNORM_INT16),
                N(CL_UNORM_SHORT_565),
                N(CL_UNORM_SHORT_555),
                N(CL_UNORM_INT_101010),
                N(CL_SIGNED_INT8),
                N(CL_SIGNED_INT16),
                N(CL_SIGNED_INT32),
                N(CL_UNSIGNED_INT8),
                N(CL_UNSIGNED_INT16),
                N(CL_UNSIGNED_INT32),
                N(CL_HALF_FLOAT),
                N(CL_FLOAT),
                N(CL_UNORM_INT24)};
    default:
        return {N(CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR), N(CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR),
                N(CL_SEMAPHORE_TYPE_BINARY_KHR), N(CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR),
                N(CL_SEMAPHORE_HANDLE_SYNC_FD_KHR)};
    }
}

} // namespace

Strings bitNames(cl_uint query, std::uint64_t bits)
{
    Strings names;
    for (std::uint64_t bit = 1; bit != 0; bit <<= 1)
        if (bits & bit)
            names.push_back(enumName(query, bit));
    return names;
}

std::string enumName(cl_uint query, std::uint64_t value)
{
    const auto names = namesFor(query);
    const auto* name = findBy(names, &Name::value, static_cast<std::int64_t>(value));
    return name ? name->text : formatted("{:#x}", value);
}

std::string errorName(cl_int code)
{
    static constexpr Name errors[]{N(CL_DEVICE_NOT_FOUND),
                                   N(CL_DEVICE_NOT_AVAILABLE),
                                   N(CL_COMPILER_NOT_AVAILABLE),
                                   N(CL_MEM_OBJECT_ALLOCATION_FAILURE),
                                   N(CL_OUT_OF_RESOURCES),
                                   N(CL_OUT_OF_HOST_MEMORY),
                                   N(CL_PROFILING_INFO_NOT_AVAILABLE),
                                   N(CL_MEM_COPY_OVERLAP),
                                   N(CL_IMAGE_FORMAT_MISMATCH),
                                   N(CL_IMAGE_FORMAT_NOT_SUPPORTED),
                                   N(CL_BUILD_PROGRAM_FAILURE),
                                   N(CL_MAP_FAILURE),
                                   N(CL_MISALIGNED_SUB_BUFFER_OFFSET),
                                   N(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
                                   N(CL_COMPILE_PROGRAM_FAILURE),
                                   N(CL_LINKER_NOT_AVAILABLE),
                                   N(CL_LINK_PROGRAM_FAILURE),
                                   N(CL_DEVICE_PARTITION_FAILED),
                                   N(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
                                   N(CL_INVALID_VALUE),
                                   N(CL_INVALID_DEVICE_TYPE),
                                   N(CL_INVALID_PLATFORM),
                                   N(CL_INVALID_DEVICE),
                                   N(CL_INVALID_CONTEXT),
                                   N(CL_INVALID_QUEUE_PROPERTIES),
                                   N(CL_INVALID_COMMAND_QUEUE),
                                   N(CL_INVALID_HOST_PTR),
                                   N(CL_INVALID_MEM_OBJECT),
                                   N(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
                                   N(CL_INVALID_IMAGE_SIZE),
                                   N(CL_INVALID_SAMPLER),
                                   N(CL_INVALID_BINARY),
                                   N(CL_INVALID_BUILD_OPTIONS),
                                   N(CL_INVALID_PROGRAM),
                                   N(CL_INVALID_PROGRAM_EXECUTABLE),
                                   N(CL_INVALID_KERNEL_NAME),
                                   N(CL_INVALID_KERNEL_DEFINITION),
                                   N(CL_INVALID_KERNEL),
                                   N(CL_INVALID_ARG_INDEX),
                                   N(CL_INVALID_ARG_VALUE),
                                   N(CL_INVALID_ARG_SIZE),
                                   N(CL_INVALID_KERNEL_ARGS),
                                   N(CL_INVALID_WORK_DIMENSION),
                                   N(CL_INVALID_WORK_GROUP_SIZE),
                                   N(CL_INVALID_WORK_ITEM_SIZE),
                                   N(CL_INVALID_GLOBAL_OFFSET),
                                   N(CL_INVALID_EVENT_WAIT_LIST),
                                   N(CL_INVALID_EVENT),
                                   N(CL_INVALID_OPERATION),
                                   N(CL_INVALID_GL_OBJECT),
                                   N(CL_INVALID_BUFFER_SIZE),
                                   N(CL_INVALID_MIP_LEVEL),
                                   N(CL_INVALID_GLOBAL_WORK_SIZE),
                                   N(CL_INVALID_PROPERTY),
                                   N(CL_INVALID_IMAGE_DESCRIPTOR),
                                   N(CL_INVALID_COMPILER_OPTIONS),
                                   N(CL_INVALID_LINKER_OPTIONS),
                                   N(CL_INVALID_DEVICE_PARTITION_COUNT),
                                   N(CL_INVALID_PIPE_SIZE),
                                   N(CL_INVALID_DEVICE_QUEUE),
                                   N(CL_INVALID_SPEC_ID),
                                   N(CL_MAX_SIZE_RESTRICTION_EXCEEDED),
                                   N(CL_PLATFORM_NOT_FOUND_KHR)};
    const auto* name = findBy(errors, &Name::value, code);
    return name ? name->text : formatted("error {}", code);
}

ClError::ClError(cl_int status, const std::string& call, const std::string& detail)
    : std::runtime_error(
          formatted("{} failed with {}{}{}", call, errorName(status), detail.empty() ? "" : ":\n", detail)),
      code(status)
{
}

} // namespace clscope::cl
