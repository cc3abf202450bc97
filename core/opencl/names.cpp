#include "opencl/names.h"

#include "model/formatted.h"
#include "model/opencl_errors.h"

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
    return errorCodeName(code);
}

ClError::ClError(cl_int status, const std::string& call, const std::string& detail)
    : std::runtime_error(
          formatted("{} failed with {}{}{}", call, errorName(status), detail.empty() ? "" : ":\n", detail)),
      code(status)
{
}

} // namespace clscope::cl
