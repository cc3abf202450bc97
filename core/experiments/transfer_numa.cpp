// Uploads with the host's memory, and the thread that calls the driver, on each NUMA node.
#include "experiments/support.h"

#include "measure/tuning.h"
#include "model/formatted.h"
#include "system/pci.h"

#include <cstring>
#include <numeric>
#include <sched.h>

namespace clscope {
namespace {

/// Keeps this thread on one node for as long as it lives.
class OnNode {
public:
    explicit OnNode(const NumaNode& node)
    {
        cpu_set_t wanted{};
        for (const unsigned processor : node.processors)
            CPU_SET(processor, &wanted);
        if (::sched_getaffinity(0, sizeof m_before, &m_before) != 0 ||
            ::sched_setaffinity(0, sizeof wanted, &wanted) != 0)
            throw Skipped("the system does not let the thread be moved");
    }
    ~OnNode() { ::sched_setaffinity(0, sizeof m_before, &m_before); }
    OnNode(const OnNode&) = delete;
    OnNode& operator=(const OnNode&) = delete;

private:
    cpu_set_t m_before{};
};

void needsNodes(std::size_t least)
{
    if (numaNodes().size() < least)
        throw Unsupported(least > 1 ? "the host has one NUMA node" : "the system shows no NUMA nodes");
}

Prepare uploadFromNode(MemoryKind kind, bool threadIsFar)
{
    return [=](DeviceBench& bench, const Case& point) {
        const auto nodes = numaNodes();
        const auto& home = nodes.at(point.x - 1);
        const auto& threads = nodes.at((point.x - 1 + threadIsFar) % nodes.size());
        // With one node there is nothing to compare, and so no need to get past the host's caches.
        const Bytes size = workingSet(bench, point.job, nodes.size() > 1 ? 64 * MiB : 4 * MiB);
        auto* device = bench.buffer(size);
        std::byte* data = nullptr;
        {
            // A page lands on the node of the thread that first touches it.
            const OnNode placing(home);
            data = bench.pool().take(bench, kind, size, true).address.get();
            std::memset(data, 1, size);
        }
        bench.keep<OnNode>(threads);
        return Trial{.work = static_cast<double>(size),
                     .checks = {copies(bench.keep<HostMemory>(bench, size, data), device)},
                     .timed =
                         [=, &queue = bench.queue()](Stopwatch&) {
                             queue.write(device->mem, 0, size, data);
                             queue.finish();
                         },
                     .notes = {{note::shape, formatted("The memory is on node {}, and the thread on node {}.",
                                                       home.number, threads.number)}},
                     .metrics = {{nodeMetric, home.number}}};
    };
}

} // namespace

Experiments transferNumaExperiments()
{
    const auto one = [](DeviceBench&) { needsNodes(1); };
    return {
        {.info =
             {.id = "transfer.numa",
              .title = "NUMA nodes",
              .measures =
                  "An upload from memory on the xth of the host's NUMA nodes, by a thread on that node or on the next.",
              .reading = "The highest point is the node that the device hangs on: keep the program there, with "
                         "numactl. It has been run on hosts with one node only.",
              .counting = bytesOnce,
              .axis = Axis::Count,
              .axisLabel = "Node, counted from 1",
              .role = role::numa,
              .parameters = {sizeParameter("The size of the upload.")}},
         .points =
             [](DeviceBench&, const Job&) {
                 Points places(numaNodes().size());
                 std::iota(places.begin(), places.end(), 1);
                 return places;
             },
         .grows = false,
         .variants = {
             {{"pinned", "pinned", "clEnqueueWriteBuffer from memory that was pinned on the node", "", {trait::pinned}},
              uploadFromNode(MemoryKind::Pinned, false),
              one},
             {{"paged", "paged", "clEnqueueWriteBuffer by a thread on the memory's node", "", {trait::baseline}},
              uploadFromNode(MemoryKind::Paged, false),
              one},
             {{"paged-far", "paged, thread on the next node", "the same by a thread on the next node"},
              uploadFromNode(MemoryKind::Paged, true),
              [](DeviceBench&) { needsNodes(2); }}}}};
}

} // namespace clscope
