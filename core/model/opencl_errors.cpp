#include "model/opencl_errors.h"

#include "model/formatted.h"
#include "model/text.h"

// For its constants alone: nothing here links OpenCL.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>

namespace clscope {

std::string errorCodeName(int code)
{
    struct Name {
        int value;
        const char* text;
    };
#define N(constant) {constant, #constant}
    static constexpr Name errors[]{N(CL_SUCCESS),
                                   N(CL_DEVICE_NOT_FOUND),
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
#undef N
    const auto* name = findBy(errors, &Name::value, code);
    return name ? name->text : formatted("error {}", code);
}

} // namespace clscope
