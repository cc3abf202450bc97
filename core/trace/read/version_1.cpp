// Files of version 1 carry no table of functions. This is the one that they were written by, and it never changes.
#include "trace/read/layouts.h"

namespace clscope::trace {

const std::string_view tableOfVersionOne = R"(
clGetPlatformIDs:i clGetPlatformInfo:oi clGetDeviceIDs:of clGetDeviceInfo:oi clCreateSubDevices:o clRetainDevice:o
clReleaseDevice:o clSetDefaultDeviceCommandQueue:o clGetDeviceAndHostTimer:o clGetHostTimer:o clCreateContext:iR
clCreateContextFromType:fR clRetainContext:o clReleaseContext:o clGetContextInfo:oi clSetContextDestructorCallback:o
clCreateCommandQueue:ofR clCreateCommandQueueWithProperties:oR clRetainCommandQueue:q clReleaseCommandQueue:q
clGetCommandQueueInfo:qi clSetCommandQueueProperty:qf clCreateBuffer:fzhR clCreateBufferWithProperties:fzhR
clCreateSubBuffer:ofR clCreateImage:fhRZ clCreateImageWithProperties:fhRZ clCreateImage2D:fhRZ clCreateImage3D:fhRZ
clCreatePipe:fR clRetainMemObject:o clReleaseMemObject:o clGetSupportedImageFormats:f clGetMemObjectInfo:oi
clGetImageInfo:oi clGetPipeInfo:oi clSetMemObjectDestructorCallback:o clSVMAlloc:fzR clSVMFree:o clCreateSampler:R
clCreateSamplerWithProperties:R clRetainSampler:o clReleaseSampler:o clGetSamplerInfo:oi clCreateProgramWithSource:iRS
clCreateProgramWithBinary:R clCreateProgramWithBuiltInKernels:R clCreateProgramWithIL:zR clRetainProgram:o
clReleaseProgram:o clBuildProgram:o clCompileProgram:o clLinkProgram:iR clSetProgramReleaseCallback:o
clSetProgramSpecializationConstant:oiz clUnloadPlatformCompiler:o clUnloadCompiler: clGetProgramInfo:oi
clGetProgramBuildInfo:oi clCreateKernel:oR clCreateKernelsInProgram:oi clCloneKernel:sR clRetainKernel:o
clReleaseKernel:o clSetKernelArg:oiv clSetKernelArgSVMPointer:oih clSetKernelExecInfo:oi clGetKernelInfo:oi
clGetKernelArgInfo:oi clGetKernelWorkGroupInfo:oi clGetKernelSubGroupInfo:oi clWaitForEvents: clGetEventInfo:oi
clCreateUserEvent:R clRetainEvent:o clReleaseEvent:o clSetUserEventStatus:oi clSetEventCallback:oi
clGetEventProfilingInfo:oi clFlush:q clFinish:q clEnqueueReadBuffer:qsazh+ clEnqueueReadBufferRect:qsrh+
clEnqueueWriteBuffer:qdazhHW+ clEnqueueWriteBufferRect:qdrhHW+ clEnqueueFillBuffer:qdz+ clEnqueueCopyBuffer:qsdz+
clEnqueueCopyBufferRect:qsdr+ clEnqueueReadImage:qsph+ clEnqueueWriteImage:qdphHW+ clEnqueueFillImage:qdp+
clEnqueueCopyImage:qsdp+ clEnqueueCopyImageToBuffer:qsdp+ clEnqueueCopyBufferToImage:qodp+ clEnqueueMapBuffer:qsfazR+
clEnqueueMapImage:qsfpR+ clEnqueueUnmapMemObject:qdh+ clEnqueueMigrateMemObjects:qif+ clEnqueueNDRangeKernel:qo+
clEnqueueTask:qo+ clEnqueueNativeKernel:q+ clEnqueueMarker:q+ clEnqueueMarkerWithWaitList:q+ clEnqueueBarrier:q
clEnqueueBarrierWithWaitList:q+ clEnqueueWaitForEvents:q clEnqueueSVMFree:qi+ clEnqueueSVMMemcpy:qdsz+
clEnqueueSVMMemFill:qdz+ clEnqueueSVMMap:qfhz+ clEnqueueSVMUnmap:qh+ clEnqueueSVMMigrateMem:qif+
clGetExtensionFunctionAddress:R clGetExtensionFunctionAddressForPlatform:oR clCreateFromGLBuffer:fR
clCreateFromGLTexture:fR clCreateFromGLTexture2D:fR clCreateFromGLTexture3D:fR clCreateFromGLRenderbuffer:fR
clGetGLObjectInfo:o clGetGLTextureInfo:oi clGetGLContextInfoKHR:i clEnqueueAcquireGLObjects:qi+
clEnqueueReleaseGLObjects:qi+ clCreateEventFromGLsyncKHR:R clCreateFromEGLImageKHR:fR clCreateEventFromEGLSyncKHR:R
clEnqueueAcquireEGLObjectsKHR:qi+ clEnqueueReleaseEGLObjectsKHR:qi+ clCreateSubDevicesEXT:o clRetainDeviceEXT:o
clReleaseDeviceEXT:o clGetKernelSubGroupInfoKHR:oi clCreateCommandQueueWithPropertiesKHR:oR
clCreateProgramWithILKHR:zR clCreateCommandBufferKHR:qR clFinalizeCommandBufferKHR:o clRetainCommandBufferKHR:o
clReleaseCommandBufferKHR:o clGetCommandBufferInfoKHR:oi clEnqueueCommandBufferKHR:qo+ clCommandNDRangeKernelKHR:do
clCommandBarrierWithWaitListKHR:o clCommandCopyBufferKHR:d clCommandCopyBufferRectKHR:d
clCommandCopyBufferToImageKHR:d clCommandCopyImageKHR:d clCommandCopyImageToBufferKHR:d clCommandFillBufferKHR:d
clCommandFillImageKHR:d clCommandSVMMemcpyKHR:d clCommandSVMMemFillKHR:d clHostMemAllocINTEL:zR
clDeviceMemAllocINTEL:zR clSharedMemAllocINTEL:zR clMemFreeINTEL:o clMemBlockingFreeINTEL:o clGetMemAllocInfoINTEL:oi
clSetKernelArgMemPointerINTEL:oih clEnqueueMemcpyINTEL:qdsz+ clEnqueueMemFillINTEL:qdz+ clEnqueueMemsetINTEL:qdz+
clEnqueueMigrateMemINTEL:qhzf+ clEnqueueMemAdviseINTEL:qhz+
)";

} // namespace clscope::trace
