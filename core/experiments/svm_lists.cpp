// Pointer-chasing data on the device: linked lists in SVM, against the same lists flattened into a buffer.
#include "experiments/support.h"

#include "model/formatted.h"
#include "system/host.h"

namespace clscope {
namespace {

/// As in lists.cl.
struct Node {
    Node* next;
    std::uint32_t value;
};

/// Three tables of lists, a, b and c, with their nodes numbered list by list.
struct Lists {
    std::size_t count;
    std::size_t length;
    std::uint32_t seed = 0;
    std::vector<std::uint32_t> sums; ///< c's values, as read back

    std::size_t perTable() const { return count * length; }
    std::size_t nodes() const { return 3 * perTable(); }

    /// Writes the heads and nodes, wherever `nodeAt` has them. c's values are poison.
    void link(Node** heads, const std::function<Node*(std::size_t)>& nodeAt) const
    {
        for (std::size_t list = 0; list < 3 * count; ++list)
            heads[list] = nodeAt(list * length);
        for (std::size_t i = 0; i < nodes(); ++i)
            *nodeAt(i) = {(i + 1) % length ? nodeAt(i + 1) : nullptr, patternWord(seed, i)};
    }

    void readBack(const std::function<Node*(std::size_t)>& nodeAt)
    {
        for (std::size_t i = 0; i < perTable(); ++i)
            sums.push_back(nodeAt(2 * perTable() + i)->value);
    }

    void verify() const
    {
        for (std::size_t i = 0; i < perTable(); ++i)
            if (const auto expected = patternWord(seed, i) + patternWord(seed, perTable() + i); sums.at(i) != expected)
                throw Mismatch(formatted("wrong sum at offset {} (list {}, node {}): expected {:#x}, found {:#x}",
                                         4 * i, i / length, i % length, expected, sums[i]));
    }
};

using Allocations = std::vector<Block>;
using Method = void (*)(DeviceBench&, const cl::Kernel&, Lists&, Allocations&, Stopwatch&);

void addLists(DeviceBench& bench, const cl::Kernel& kernel, const Lists& lists, Stopwatch& watch)
{
    kernel.set(1, static_cast<cl_uint>(lists.count));
    bench.queue().launch(kernel, cl::line(lists.count, bench.groupSize(kernel, 64)));
    bench.queue().finish();
    watch.lap("kernel");
}

/// Runs `use` with the blocks mapped.
void withMapped(DeviceBench& bench, std::span<Block> blocks, cl_map_flags flags, const std::function<void()>& use)
{
    for (const auto& block : blocks)
        CL_CALL(clEnqueueSVMMap, bench.queue().get(), CL_FALSE, flags, block.address.get(), block.size, 0, nullptr,
                nullptr);
    bench.queue().finish();
    use();
    for (const auto& block : blocks)
        bench.queue().svmUnmap(block.address.get());
    bench.queue().finish();
    bench.tick();
}

template <bool PerNode>
void inSvm(DeviceBench& bench, const cl::Kernel& kernel, Lists& lists, Allocations& blocks, Stopwatch& watch)
{
    const Bytes tableSize = roundUp(3 * lists.count * sizeof(void*), sizeof(Node));
    blocks.emplace_back(bench, MemoryKind::SvmCoarse, tableSize + (PerNode ? 0 : lists.nodes() * sizeof(Node)));
    std::vector<void*> indirect;
    while (PerNode && indirect.size() < lists.nodes()) {
        indirect.push_back(blocks.emplace_back(bench, MemoryKind::SvmCoarse, sizeof(Node)).address.get());
        bench.tick();
    }
    watch.lap("allocate");

    auto* table = blocks.front().address.get();
    const auto nodeAt = [&](std::size_t i) {
        return static_cast<Node*>(PerNode ? indirect[i] : table + tableSize + i * sizeof(Node));
    };
    withMapped(bench, blocks, CL_MAP_WRITE_INVALIDATE_REGION,
               [&] { lists.link(reinterpret_cast<Node**>(table), nodeAt); });
    watch.lap("fill");

    if (PerNode)
        CL_CALL(clSetKernelExecInfo, kernel.get(), CL_KERNEL_EXEC_INFO_SVM_PTRS, indirect.size() * sizeof(void*),
                indirect.data());
    addLists(bench, kernel.with(cl::SvmPointer{table}), lists, watch);
    withMapped(bench, std::span(blocks).last(PerNode ? lists.perTable() : 1), CL_MAP_READ,
               [&] { lists.readBack(nodeAt); });
}

void flattened(DeviceBench& bench, const cl::Kernel& kernel, Lists& lists, Allocations& blocks, Stopwatch& watch)
{
    std::vector<Node> nodes(lists.nodes());
    std::vector<Node*> heads(3 * lists.count);
    std::vector<cl_uint> words(heads.size() + 2 * nodes.size());
    const Bytes size = words.size() * sizeof(cl_uint);
    auto* buffer = blocks.emplace_back(bench, MemoryKind::Device, size).buffer.get();
    watch.lap("allocate");

    const auto nodeAt = [&](std::size_t i) { return &nodes[i]; };
    const auto indexOf = [&](const Node* node) {
        return node ? static_cast<cl_uint>(heads.size() + 2 * static_cast<std::size_t>(node - nodes.data())) : 0;
    };
    lists.link(heads.data(), nodeAt);
    std::ranges::transform(heads, words.begin(), indexOf);
    for (const auto& node : nodes) {
        words[indexOf(&node)] = indexOf(node.next);
        words[indexOf(&node) + 1] = node.value;
    }
    CL_CALL(clEnqueueWriteBuffer, bench.queue().get(), buffer, CL_TRUE, 0, size, words.data(), 0, nullptr, nullptr);
    bench.queue().finish();
    watch.lap("fill");

    addLists(bench, kernel.with(buffer), lists, watch);
    const auto results = std::span(nodes).last(lists.perTable());
    const Bytes offset = indexOf(results.data()) * sizeof(cl_uint);
    CL_CALL(clEnqueueReadBuffer, bench.queue().get(), buffer, CL_TRUE, offset, size - offset,
            &words[indexOf(results.data())], 0, nullptr, nullptr);
    for (auto& node : results)
        node.value = words[indexOf(&node) + 1];
    lists.readBack(nodeAt);
}

/// What one node's allocation really holds, found on a few: some drivers give each a huge page.
Bytes footprintOfNode(DeviceBench& bench)
{
    return bench.remember("SVM node footprint", [&] {
        constexpr Bytes few = 8;
        Allocations blocks;
        blocks.emplace_back(bench, MemoryKind::SvmCoarse, sizeof(Node));
        const Bytes before = residentMemory();
        Bytes spacing = 2 * MiB;
        while (blocks.size() <= few) {
            const auto last = reinterpret_cast<std::intptr_t>(blocks.back().address.get());
            const auto next = reinterpret_cast<std::intptr_t>(
                blocks.emplace_back(bench, MemoryKind::SvmCoarse, sizeof(Node)).address.get());
            spacing = std::min<Bytes>(spacing, std::abs(next - last));
        }
        return std::max({KiB, spacing, (std::max(before, residentMemory()) - before) / few});
    });
}

Prepare listsBy(Method method)
{
    return [=](DeviceBench& bench, const Case& point) {
        auto* lists = bench.keep<Lists>(Lists{point.x, point.count("length")});
        if (method == inSvm<true>)
            bench.pool().reserve(bench, MemoryKind::SvmCoarse, footprintOfNode(bench), lists->nodes());
        else
            bench.pool().reserve(bench, MemoryKind::SvmCoarse, lists->nodes() * 2 * sizeof(Node));
        auto* blocks = bench.keep<Allocations>();
        const auto* kernel = bench.kernel(method == flattened ? "add_flat_lists" : "add_lists", "lists.cl");
        const auto once = [=, &bench](Lists& these, Stopwatch& watch) {
            method(bench, *kernel, these, *blocks, watch);
            watch.lap("read");
            while (!blocks->empty()) {
                blocks->pop_back();
                bench.tick();
            }
            watch.lap("free");
        };
        // A warm-up at full size could take many seconds, and only the kernel's first launch needs one.
        bench.remember("warm lists " + point.job.variant, [&] {
            Lists one{1, 1};
            return secondsFor([&](Stopwatch& watch) { once(one, watch); });
        });
        return Trial{.checks = {{.stamp = [=] { *lists = {lists->count, lists->length, freshSeed()}; },
                                 .verify = [=](bool) { lists->verify(); }}},
                     .timed = [=](Stopwatch& watch) { once(*lists, watch); },
                     .alwaysCold = true};
    };
}

Points listCounts(DeviceBench&, const Job& job)
{
    if (const auto count = static_cast<std::uint64_t>(job.parameters.at("lists")))
        return {count};
    return geometric(1, job.preset == Preset::Quick ? 1024 : 65536, 4);
}

} // namespace

Experiments svmListsExperiments()
{
    return {
        {.info = {.id = "svm.lists",
                  .title = "Linked lists",
                  .measures = "Building three tables of linked lists, adding two into the third on the device, reading "
                              "the result and freeing it all.",
                  .reading = "The phases show where each layout spends its time: on some drivers every SVM allocation "
                             "costs a millisecond.",
                  .counting = "One whole job, from allocating to freeing.",
                  .unit = "ms",
                  .axis = Axis::Count,
                  .axisLabel = "Lists",
                  .picture = Picture::Phases,
                  .headline = Headline::Last,
                  .phases = {"allocate", "fill", "kernel", "read", "free"},
                  .parameters =
                      {{.name = "length", .help = "Nodes in each list.", .initial = 3, .least = 1, .most = 256},
                       {.name = "lists",
                        .help = "Measures this number of lists alone, whatever it takes; 0 leaves it to the preset.",
                        .most = 1 << 20}}},
         .points = listCounts,
         .essential =
             [](const Job& job, std::uint64_t lists) {
                 return job.preset == Preset::Thorough &&
                        static_cast<double>(lists) * job.parameters.at("length") <= 3 * 1024;
             },
         .variants = {
             {{"per-node", "SVM, per node", "clSVMAlloc for each node, declared with CL_KERNEL_EXEC_INFO_SVM_PTRS"},
              listsBy(inSvm<true>),
              needsCoarseSvm},
             {{"pooled", "SVM, pooled", "one clSVMAlloc for all nodes"}, listsBy(inSvm<false>), needsCoarseSvm},
             {{"flattened", "flattened buffer", "pointers become indices in an ordinary buffer", "", {trait::baseline}},
              listsBy(flattened)}}}};
}

} // namespace clscope
