// Counts the OpenCL objects that were made and not yet released.
#include "layer.h"

#include <atomic>
#include <type_traits>

namespace layer {
namespace {

cl_icd_dispatch beneath;
std::atomic<long> made;
std::atomic<long> alive;

void count(int change)
{
    made += change > 0;
    alive += change;
}

/// A call changes the count by `Change` if it succeeds, and by one more if it hands out an event.
template <auto Entry, int Change, class Result, class... Arguments>
void wrap(Result (*&slot)(Arguments...))
{
    slot = [](Arguments... arguments) {
        const auto result = (beneath.*Entry)(arguments...);
        if (std::is_pointer_v<Result> == (result != Result{})) {
            count(Change);
            const auto handsOutEvent = [](auto argument) {
                if constexpr (std::is_same_v<decltype(argument), cl_event*>)
                    return argument != nullptr;
                return false;
            };
            count((handsOutEvent(arguments) || ...));
        }
        return result;
    };
}

template <int Change, auto... Entries>
void watch(cl_icd_dispatch& table)
{
    (wrap<Entries, Change>(table.*Entries), ...);
}

} // namespace

void installCensus(cl_icd_dispatch& table)
{
    using T = cl_icd_dispatch;
    beneath = table;
    watch<1, &T::clCreateContext, &T::clCreateCommandQueue, &T::clCreateBuffer, &T::clCreateSubBuffer,
          &T::clCreateImage, &T::clCreateProgramWithSource, &T::clCreateProgramWithBinary, &T::clCreateKernel,
          &T::clSVMAlloc, &T::clRetainMemObject>(table);
    watch<-1, &T::clReleaseContext, &T::clReleaseCommandQueue, &T::clReleaseMemObject, &T::clReleaseProgram,
          &T::clReleaseKernel, &T::clReleaseEvent>(table);
    watch<0, &T::clEnqueueWriteBuffer, &T::clEnqueueReadBuffer, &T::clEnqueueNDRangeKernel, &T::clEnqueueSVMMemcpy,
          &T::clEnqueueMarkerWithWaitList>(table);
    table.clSVMFree = [](cl_context context, void* address) {
        count(-1);
        beneath.clSVMFree(context, address);
    };
}

} // namespace layer

extern "C" void clscopeCensus(long* made, long* alive)
{
    *made = layer::made;
    *alive = layer::alive;
}
