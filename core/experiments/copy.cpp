// Copies within one device, and between two.
#include "experiments/support.h"

namespace clscope {
namespace {

Timed copyOn(const cl::Queue& queue, const DeviceBuffer* from, const DeviceBuffer* to)
{
    return [=, &queue](Stopwatch&) {
        queue.copy(from->mem, to->mem, from->size());
        queue.finish();
    };
}

Trial localCopy(DeviceBench& bench, const Case& point)
{
    auto* from = bench.buffer(point.x)->checkedOnDevice();
    auto* to = bench.buffer(point.x)->checkedOnDevice();
    return {
        .work = static_cast<double>(point.x), .checks = {copies(from, to)}, .timed = copyOn(bench.queue(), from, to)};
}

Trial localFill(DeviceBench& bench, const Case& point)
{
    auto* to = bench.buffer(wholeWords(point.x))->checkedOnDevice();
    auto* pattern = bench.keep<Pattern>(Pattern{.formula = {.multiply = 0}});
    return {.work = static_cast<double>(to->size()),
            .checks = {generates(to, pattern)},
            .timed = [=, &queue = bench.queue()](Stopwatch&) {
                CL_CALL(clEnqueueFillBuffer, queue.get(), to->mem, &pattern->formula.add, 4, 0, to->size(), 0, nullptr,
                        nullptr);
                queue.finish();
            }};
}

// Drivers move whole buffers between devices, so these are of exactly the size measured.

Trial freshCopy(DeviceBench& bench, const Case& point)
{
    auto* from = bench.freshBuffer(wholeWords(point.x));
    auto* to = bench.peer->freshBuffer(from->size());
    auto* pattern = bench.keep<Pattern>();
    return {.work = static_cast<double>(from->size()),
            .checks = {generates(to, pattern)},
            .before =
                [=, &bench] {
                    from->generate({0, from->size(), *pattern});
                    bench.queue().finish();
                },
            .timed = copyOn(bench.peer->queue(), from, to)};
}

Trial repeatedCopy(DeviceBench& bench, const Case& point)
{
    auto* from = bench.freshBuffer(point.x);
    auto* to = bench.peer->freshBuffer(point.x);
    return {.work = static_cast<double>(point.x),
            .checks = {copiesAgain(from, to)},
            .timed = copyOn(bench.peer->queue(), from, to)};
}

Trial copyBackAndForth(DeviceBench& bench, const Case& point)
{
    auto* first = bench.freshBuffer(point.x);
    auto* second = bench.peer->freshBuffer(point.x);
    auto* forward = bench.keep<bool>();
    return {
        .work = static_cast<double>(point.x),
        .checks = {copiesInTurn(first, second, forward)},
        .timed = [=, there = copyOn(bench.peer->queue(), first, second),
                  back = copyOn(bench.queue(), second, first)](Stopwatch& watch) { (*forward ? there : back)(watch); }};
}

Trial viaHost(DeviceBench& bench, const Case& point)
{
    const Bytes size = point.x;
    auto* from = bench.buffer(size);
    auto* to = bench.peer->buffer(size);
    // Memory is pinned for one platform only. The device at the end of a link gains more from it.
    auto* host = (bench.sharesHostMemory() ? *bench.peer : bench).pinned(size);
    return {.work = static_cast<double>(size),
            .checks = {holds(host, freshSeed()), copies(from, to)},
            .timed = [=, &bench](Stopwatch&) {
                from->get(0, size, host->data);
                bench.queue().finish();
                to->put(0, size, host->data);
                bench.peer->queue().finish();
            }};
}

} // namespace

Experiments copyExperiments()
{
    return {
        {.info = {.id = "copy.local",
                  .title = "Copy within a device",
                  .measures = "A copy or fill command from one place in the device's memory to another.",
                  .reading =
                      "A copy both reads and writes each byte, so its peak is about half the memory's bandwidth.",
                  .counting = bytesOnce},
         .variants = {{{"buffer", "copy", "clEnqueueCopyBuffer"}, localCopy},
                      {{"fill", "fill", "clEnqueueFillBuffer"}, localFill, needsOpenCl12}}},
        {.info =
             {.id = "copy.peer",
              .title = "Copy between devices",
              .measures = "A copy from a buffer on one device to a buffer on another, for each ordered pair.",
              .reading =
                  "Fresh is the rate to plan with; a repeat that is much faster shows a driver that keeps a replica.",
              .counting = bytesOnce,
              .picture = Picture::Matrix,
              .pairs = true},
         .variants = {
             {{"fresh", "fresh source", "a kernel rewrites the source; clEnqueueCopyBuffer on the destination's queue"},
              freshCopy},
             {{"repeat", "unchanged source", "clEnqueueCopyBuffer on the destination's queue"}, repeatedCopy},
             {{"ping-pong", "ping-pong", "clEnqueueCopyBuffer, each way in turn"}, copyBackAndForth},
             {{"via-host",
               "via the host",
               "clEnqueueReadBuffer into pinned memory, then clEnqueueWriteBuffer",
               "",
               {trait::spansPlatforms}},
              viaHost}}}};
}

} // namespace clscope
