// A whole job by each route: from input in the application's memory, through the vector add, to output there.
#include "experiments/support.h"

#include "model/formatted.h"

namespace clscope {
namespace {

/// How a route gets one array to the kernel, or back. Arrays 0 and 1 are the inputs, and 2 is the output.
struct Transport {
    std::function<void(cl_uint array)> send;
    std::function<void()> fetch;
    std::function<void()> release;
};

struct Arrays {
    Bytes size;
    std::array<HostMemory*, 3> host;
    const cl::Kernel* kernel;
};

using Arrange = std::function<Transport(DeviceBench&, const Arrays&)>;

Prepare job(const Arrange& arrange, bool pinned = false)
{
    return [=](DeviceBench& bench, const Case& point) {
        Arrays arrays{wholeWords(point.x), {}, bench.kernel("vector_add", "vector_add.cl")};
        for (auto& array : arrays.host)
            array = pinned ? bench.pinned(arrays.size) : bench.paged(arrays.size);
        arrays.kernel->set(3, cl_ulong{arrays.size / 4});
        const auto transport = arrange(bench, arrays);
        const auto range = cl::line(arrays.size / 4, bench.groupSize(*arrays.kernel));
        return Trial{.work = 3.0 * static_cast<double>(arrays.size),
                     .checks = {flows({arrays.host[0], arrays.host[1]}, arrays.host[2], {.scale = 1})},
                     .timed =
                         [=, &queue = bench.queue()](Stopwatch& watch) {
                             transport.send(0);
                             transport.send(1);
                             queue.finish();
                             watch.lap("upload");
                             queue.launch(*arrays.kernel, range);
                             queue.finish();
                             watch.lap("kernel");
                             transport.fetch();
                             queue.finish();
                             watch.lap("read-back");
                         },
                     .after = transport.release};
    };
}

/// Buffers that are made for each job, around or from the application's memory.
Arrange fromHostPointer(cl_mem_flags flag)
{
    return [=](DeviceBench& bench, const Arrays& arrays) {
        bench.pool().reserve(bench, MemoryKind::Device, arrays.size, 3);
        auto* buffers = bench.keep<std::array<cl::Mem, 3>>();
        const auto& queue = bench.queue();
        const auto make = [=, &bench](cl_uint array, cl_mem_flags flags) {
            (*buffers)[array].reset(CL_MAKE(clCreateBuffer, bench.context(), flags, arrays.size,
                                            flags & flag ? arrays.host[array]->data : nullptr));
            arrays.kernel->set(array, (*buffers)[array].get());
        };
        return Transport{[=](cl_uint array) {
                             make(array, CL_MEM_READ_ONLY | flag);
                             if (array == 1)
                                 make(2, CL_MEM_WRITE_ONLY | (flag & CL_MEM_USE_HOST_PTR));
                         },
                         [=, &queue] {
                             auto* output = (*buffers)[2].get();
                             if (flag == CL_MEM_USE_HOST_PTR)
                                 queue.unmap(output, queue.map(output, CL_MAP_READ, arrays.size));
                             else
                                 queue.read(output, 0, arrays.size, arrays.host[2]->data);
                         },
                         [=] { *buffers = {}; }};
    };
}

/// Buffers that are kept, and a way to move data to and from them.
template <class Move>
Arrange throughBuffers(Move move)
{
    return [=](DeviceBench& bench, const Arrays& arrays) {
        const std::array buffers{bench.buffer(arrays.size)->mem, bench.buffer(arrays.size)->mem,
                                 bench.buffer(arrays.size)->mem};
        arrays.kernel->with(buffers[0], buffers[1], buffers[2]);
        return Transport{
            [=, &bench](cl_uint array) {
                move(bench, Direction::Upload, buffers[array], arrays.size, arrays.host[array]->data);
            },
            [=, &bench] { move(bench, Direction::Download, buffers[2], arrays.size, arrays.host[2]->data); }};
    };
}

void byCommand(DeviceBench& bench, Direction direction, cl_mem buffer, Bytes size, std::byte* host)
{
    enqueueTransfer(bench.queue(), direction, buffer, 0, size, host);
}

void byMap(DeviceBench& bench, Direction direction, cl_mem buffer, Bytes size, std::byte* host)
{
    transferMapped(bench.queue(), direction, buffer, size, host);
}

void byStaging(DeviceBench& bench, Direction direction, cl_mem buffer, Bytes size, std::byte* host)
{
    if (direction == Direction::Upload)
        bench.staged().upload(buffer, 0, host, size);
    else
        bench.staged().download(buffer, 0, host, size);
}

/// Staging tunes itself on the first transfer of a size, which must not be the cold sample's.
Transport throughStaging(DeviceBench& bench, const Arrays& arrays)
{
    bench.remember(formatted("staging tuned {}", arrays.size), [&] {
        auto* host = arrays.host[0];
        auto* scratch = bench.buffer(arrays.size)->mem;
        host->write({{0, arrays.size, {freshSeed()}}}); // untouched pages would all be one page of zeros
        for (const auto direction : {Direction::Upload, Direction::Download})
            bench.staged().tune(direction, scratch, 0, host->data, arrays.size);
        return true;
    });
    return throughBuffers(byStaging)(bench, arrays);
}

Arrange throughSvm(bool fine)
{
    return [=](DeviceBench& bench, const Arrays& arrays) {
        std::array<std::byte*, 3> svm{};
        for (cl_uint array = 0; array < 3; ++array) {
            svm[array] = fine ? bench.fineSvm(arrays.size)->data : bench.coarseSvm(arrays.size)->data;
            arrays.kernel->set(array, cl::SvmPointer{svm[array]});
        }
        const auto copy = [=, &queue = bench.queue()](std::byte* to, const std::byte* from) {
            if (fine)
                std::memcpy(to, from, arrays.size);
            else
                queue.svmCopy(to, from, arrays.size);
        };
        return Transport{[=](cl_uint array) { copy(svm[array], arrays.host[array]->data); },
                         [=] { copy(arrays.host[2]->data, svm[2]); }};
    };
}

} // namespace

Experiments endToEndExperiments()
{
    return {{.info = {.id = "kernel.end-to-end",
                      .title = "End to end",
                      .measures = "A whole vector add by each route, from two inputs in the application's memory to "
                                  "the output there; x is one array's size.",
                      .reading = "The shortest bar is the route to use; a long kernel phase means that the driver "
                                 "moved the data late.",
                      .counting = "Two inputs and one output; each byte counts once.",
                      .picture = Picture::Phases,
                      .role = role::endToEnd,
                      .phases = {"upload", "kernel", "read-back"},
                      .jobs = {"Moving data"}},
             .variants = {
                 {{"copy-host-ptr", "copy host pointer",
                   "clCreateBuffer with CL_MEM_COPY_HOST_PTR, the kernel, clEnqueueReadBuffer"},
                  job(fromHostPointer(CL_MEM_COPY_HOST_PTR))},
                 {{"use-host-ptr",
                   "use host pointer",
                   "clCreateBuffer with CL_MEM_USE_HOST_PTR on page-aligned memory, the kernel, clEnqueueMapBuffer on "
                   "the output",
                   "",
                   {trait::ownAllocation}},
                  job(fromHostPointer(CL_MEM_USE_HOST_PTR))},
                 {{"paged", "paged", "clEnqueueWriteBuffer, the kernel, clEnqueueReadBuffer", "", {trait::baseline}},
                  job(throughBuffers(byCommand))},
                 {{"pinned",
                   "pinned",
                   "data kept in mapped CL_MEM_ALLOC_HOST_PTR buffers; clEnqueueWriteBuffer, the kernel, "
                   "clEnqueueReadBuffer",
                   "",
                   {trait::pinned, trait::ownAllocation}},
                  job(throughBuffers(byCommand), true)},
                 {{"mapped", "mapped", "clEnqueueMapBuffer, memcpy and clEnqueueUnmapMemObject, each way"},
                  job(throughBuffers(byMap)),
                  needsOpenCl12},
                 {{"staged", "staged", "StagedTransfer::upload, the kernel, StagedTransfer::download"},
                  job(throughStaging)},
                 {{"svm-coarse", "coarse SVM", "clEnqueueSVMMemcpy, the kernel, clEnqueueSVMMemcpy"},
                  job(throughSvm(false)),
                  needsCoarseSvm},
                 {{"svm-fine", "fine-grain SVM", "memcpy into fine-grain SVM, the kernel, memcpy"},
                  job(throughSvm(true)),
                  needsFineSvm}}}};
}

} // namespace clscope
