// How fast this machine's cores can read memory at all, with no OpenCL: the limit for a CPU device's bandwidth.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

#include <sys/mman.h>

namespace {

using Line = unsigned __attribute__((vector_size(64)));
constexpr std::size_t bytes = std::size_t{1} << 30;
constexpr std::size_t lines = bytes / sizeof(Line);

/// Several streams at once keep more of a core's prefetchers busy.
template <std::size_t Streams>
unsigned readPart(const Line* first, std::size_t count, std::size_t ahead)
{
    const std::size_t each = count / Streams;
    Line sum{};
    for (std::size_t i = 0; i < each; ++i)
        for (std::size_t stream = 0; stream < Streams; ++stream) {
            if (ahead > 0)
                __builtin_prefetch(first + stream * each + std::min(i + ahead, each - 1));
            sum += first[stream * each + i];
        }
    unsigned total = 0;
    for (std::size_t lane = 0; lane < sizeof sum / sizeof total; ++lane)
        total += sum[lane];
    return total;
}

struct Shape {
    bool hugePages;
    std::size_t ahead; ///< lines that it prefetches
    std::size_t streams;
    unsigned (*read)(const Line*, std::size_t, std::size_t);
    std::vector<double> rates{};
};

/// In GB/s.
double rateOf(const Shape& shape, const Line* memory)
{
    const std::size_t cores = std::thread::hardware_concurrency();
    std::vector<unsigned> totals(cores);
    std::vector<std::jthread> threads(cores);
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t core = 0; core < cores; ++core)
        threads[core] = std::jthread(
            [&, core] { totals[core] = shape.read(memory + lines / cores * core, lines / cores, shape.ahead); });
    threads.clear();
    return bytes / std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

const Line* filledMemory(bool hugePages)
{
    void* block = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        std::exit(1);
    ::madvise(block, bytes, hugePages ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return static_cast<const Line*>(std::memset(block, 1, bytes));
}

} // namespace

int main()
{
    const Line* memories[]{filledMemory(false), filledMemory(true)};
    std::vector<Shape> shapes;
    for (const bool huge : {false, true})
        for (const std::size_t ahead : {0, 32})
            shapes.insert(shapes.end(), {{huge, ahead, 1, readPart<1>},
                                         {huge, ahead, 2, readPart<2>},
                                         {huge, ahead, 4, readPart<4>},
                                         {huge, ahead, 8, readPart<8>}});
    // In turn, so that a busy spell holds up all alike.
    for (int round = 0; round < 21; ++round)
        for (auto& shape : shapes)
            shape.rates.push_back(rateOf(shape, memories[shape.hugePages]));
    for (auto& [huge, ahead, streams, read, rates] : shapes) {
        std::ranges::sort(rates);
        std::printf("%s pages, %2zu lines ahead, %zu at once: %.1f GB/s\n", huge ? "huge " : "small", ahead, streams,
                    rates[rates.size() / 2]);
    }
}
