// Moving data into and out of shared virtual memory.
#include "experiments/probes.h"

namespace clscope {
namespace {

Prepare bySvmCommand(Direction direction, bool pinned)
{
    return [=](DeviceBench& bench, const Case& point) {
        const Bytes size = point.x;
        auto* svm = bench.coarseSvm(size);
        auto* host = pinned ? bench.pinned(size) : bench.paged(size);
        return Trial{.work = static_cast<double>(size),
                     .checks = {transfers(direction, host, svm)},
                     .timed = [=, &queue = bench.queue()](Stopwatch&) {
                         if (direction == Direction::Upload)
                             svm->put(0, size, host->data);
                         else
                             svm->get(0, size, host->data);
                         queue.finish();
                     }};
    };
}

Prepare coarseMapped(Direction direction)
{
    return [=, up = direction == Direction::Upload](DeviceBench& bench, const Case& point) {
        const Bytes size = point.x;
        auto* svm = bench.coarseSvm(size);
        auto* host = bench.paged(size);
        return Trial{.work = static_cast<double>(size),
                     .checks = {transfers(direction, host, svm)},
                     .timed = [=, &queue = bench.queue()](Stopwatch&) {
                         queue.svmMap(svm->data, up ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ, size);
                         std::memcpy(up ? svm->data : host->data, up ? host->data : svm->data, size);
                         queue.svmUnmap(svm->data);
                         queue.finish();
                     }};
    };
}

Prepare fineGrain(Direction direction, bool system)
{
    return [=](DeviceBench& bench, const Case& point) {
        const Bytes size = point.x;
        auto* svm = system ? bench.paged(size) : bench.fineSvm(size);
        auto* host = bench.paged(size);
        const Touch touch(bench, cl::SvmPointer{svm->data}, size);
        return Trial{.work = static_cast<double>(size),
                     .checks = {transfers(direction, host, svm), touch.checkSeeing(svm)},
                     .timed = [=](Stopwatch&) {
                         if (direction == Direction::Upload)
                             std::memcpy(svm->data, host->data, size);
                         touch();
                         if (direction == Direction::Download)
                             std::memcpy(host->data, svm->data, size);
                     }};
    };
}

Experiment svmOneWay(Direction direction)
{
    const bool up = direction == Direction::Upload;
    return {
        .info = {.id = up ? "svm.h2d" : "svm.d2h",
                 .title = up ? "Host to SVM" : "SVM to host",
                 .measures =
                     up ? "How fast data gets from host memory into shared virtual memory that a kernel can use."
                        : "How fast data gets from shared virtual memory back into other host memory.",
                 .reading = "Hold each route against the buffer transfers to see what SVM's convenience costs.",
                 .counting = bytesOnce,
                 .role = up ? role::upload : role::download},
        .variants = {
            {{"memcpy-paged", "SVM copy, paged", "clSVMAlloc once; then clEnqueueSVMMemcpy"},
             bySvmCommand(direction, false),
             needsCoarseSvm},
            {{"memcpy-pinned",
              "SVM copy, pinned",
              "clSVMAlloc and a mapped CL_MEM_ALLOC_HOST_PTR buffer once; then clEnqueueSVMMemcpy",
              "",
              {trait::pinned, trait::ownAllocation}},
             bySvmCommand(direction, true),
             needsCoarseSvm},
            {{"coarse-mapped", "coarse SVM, mapped",
              "clSVMAlloc once; then clEnqueueSVMMap, memcpy, clEnqueueSVMUnmap"},
             coarseMapped(direction),
             needsCoarseSvm,
             [=](DeviceBench& bench) { return probeSvmMap(bench, direction); }},
            {{"fine-buffer", "fine-grain buffer",
              "clSVMAlloc with CL_MEM_SVM_FINE_GRAIN_BUFFER once; then memcpy, and a kernel that touches each page"},
             fineGrain(direction, false),
             needsFineSvm,
             probeHostResidence},
            {{"fine-system", "fine-grain system", "memcpy with ordinary memory, and a kernel that touches each page"},
             fineGrain(direction, true),
             needsSystemSvm,
             probeHostResidence}}};
}

Trial roundTrip(DeviceBench& bench, const Case& point)
{
    const Bytes size = point.x;
    auto* svm = bench.coarseSvm(size);
    auto* from = bench.paged(size);
    auto* to = bench.paged(size);
    return {.work = 2.0 * static_cast<double>(size),
            .checks = {holds(svm, freshSeed()), copies(from, to)},
            .timed = [=, &queue = bench.queue()](Stopwatch&) {
                cl::Event there;
                cl::Event back;
                queue.svmCopy(svm->data, from->data, size, {.done = &there});
                queue.svmCopy(to->data, svm->data, size, {there.get(), &back});
                cl::wait(back);
            }};
}

} // namespace

Experiments svmTransferExperiments()
{
    return {
        svmOneWay(Direction::Upload),
        svmOneWay(Direction::Download),
        {.info =
             {.id = "svm.roundtrip",
              .title = "SVM round trip",
              .measures =
                  "Two chained, non-blocking SVM copies: from paged memory into SVM, and on into other paged memory.",
              .reading = "A rate below both one-way rates shows a cost in chaining commands by their events.",
              .counting = "Each byte counts once in each direction."},
         .variants = {{{"coarse", "coarse SVM", "two clEnqueueSVMMemcpy chained by an event, then clWaitForEvents"},
                       roundTrip,
                       needsCoarseSvm}}}};
}

} // namespace clscope
