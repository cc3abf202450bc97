// Logs each call of some common functions, as a count that owes nothing to the tracer.
#include "layer.h"

namespace layer {
namespace {

cl_icd_dispatch uncounted;

template <auto Entry, class Result, class... Arguments>
void tally(Result (*&slot)(Arguments...), const char* called)
{
    static const char* name = called;
    slot = [](Arguments... arguments) {
        record(name);
        return (uncounted.*Entry)(arguments...);
    };
}

} // namespace

void installTally(cl_icd_dispatch& table)
{
    uncounted = table;
#define TALLY(name) tally<&cl_icd_dispatch::name>(table.name, #name)
    TALLY(clBuildProgram);
    TALLY(clCreateKernel);
    TALLY(clSetKernelArg);
    TALLY(clCreateBuffer);
    TALLY(clCreateImage);
    TALLY(clReleaseMemObject);
    TALLY(clEnqueueNDRangeKernel);
    TALLY(clEnqueueWriteBuffer);
    TALLY(clEnqueueReadBuffer);
    TALLY(clEnqueueWriteImage);
    TALLY(clEnqueueReadImage);
    TALLY(clEnqueueMapBuffer);
    TALLY(clEnqueueUnmapMemObject);
    TALLY(clFinish);
    TALLY(clFlush);
    TALLY(clWaitForEvents);
    TALLY(clReleaseEvent);
    TALLY(clRetainEvent);
    TALLY(clGetEventProfilingInfo);
    TALLY(clGetKernelInfo);
}

} // namespace layer
