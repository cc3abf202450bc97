// What limits the staging of paged memory, as shares of one pinned transfer's speed.
// The limit is the best of many make-believe pipelines. Their threads never sleep or wait for the device, and the
// device uses memory that they have not just touched. It waits for each chunk of an upload; of a download, one cannot
// overlap.
//     staging_probe [MIB...]
#include "opencl/staged_transfer.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace {

using clscope::StagedTransfer;
using Clock = std::chrono::steady_clock;
constexpr std::size_t mebibyte = std::size_t{1} << 20;
constexpr std::size_t piece = 32 << 10;
constexpr std::size_t ring = 48 * mebibyte;
constexpr std::size_t largestChunk = 8 * mebibyte;

void check(cl_int status)
{
    if (status != CL_SUCCESS)
        throw StagedTransfer::Error("A call", status);
}

template <class Action>
double secondsFor(std::size_t size, Action action, std::chrono::microseconds pause = {})
{
    std::vector<double> times(size <= 16 * mebibyte ? 21 : 3);
    for (auto& time : times) {
        for (const auto end = Clock::now() + pause; Clock::now() < end;) {
        }
        const auto start = Clock::now();
        action();
        time = std::chrono::duration<double>(Clock::now() - start).count();
    }
    std::ranges::sort(times);
    return times[times.size() / 2];
}

void copyPiece(std::byte* to, const std::byte* from, bool streaming)
{
#ifdef __SSE2__
    for (std::size_t at = 0; streaming && at < piece; at += sizeof(__m128i))
        _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
    if (streaming)
        return _mm_sfence();
#endif
    std::memcpy(to, from, piece);
}

struct Setup {
    cl_command_queue queue;
    cl_mem buffer;
    std::byte* pinned;
    std::byte* paged;
    std::size_t size;
    bool upload;

    /// In chunks that grow from `first`, from a place in the ring. Each waits until so many bytes are ready.
    template <class Await>
    void move(std::size_t first, double growth, std::size_t place, Await await) const
    {
        for (std::size_t at = 0, length = 0, chunk = first; at < size; at += length) {
            length = size - at < chunk * 3 / 2 ? size - at : chunk;
            chunk =
                std::min(static_cast<std::size_t>(growth * static_cast<double>(chunk)) / piece * piece, largestChunk);
            await(at + length);
            auto* host = pinned + (place + at) % ring;
            check(upload ? clEnqueueWriteBuffer(queue, buffer, CL_FALSE, at, length, host, 0, nullptr, nullptr)
                         : clEnqueueReadBuffer(queue, buffer, CL_FALSE, at, length, host, 0, nullptr, nullptr));
            check(clFlush(queue));
        }
        check(clFinish(queue));
    }
};

/// Threads that spin until there is something to copy.
class Copiers {
public:
    Copiers(const Setup& setup, unsigned threads, bool streaming)
    {
        while (m_threads.size() < threads)
            m_threads.emplace_back([=, this](const std::stop_token& stop) {
                while (!stop.stop_requested())
                    if (auto at = m_taken.load();
                        at < m_asked.load() && m_taken.compare_exchange_weak(at, at + piece)) {
                        auto* staged = setup.pinned + at % ring;
                        auto* paged = setup.paged + at % setup.size;
                        copyPiece(setup.upload ? staged : paged, setup.upload ? paged : staged, streaming);
                        m_done += piece;
                    }
            });
    }

    /// Returns the place in the ring where they begin.
    std::size_t start(std::size_t bytes) { return m_asked.fetch_add(bytes); }

    void await(std::size_t place) const
    {
        while (m_done.load() < place) {
        }
    }

private:
    alignas(64) std::atomic<std::size_t> m_asked{0};
    alignas(64) std::atomic<std::size_t> m_taken{0};
    alignas(64) std::atomic<std::size_t> m_done{0};
    std::vector<std::jthread> m_threads;
};

double leastSeconds(const Setup& setup)
{
    const unsigned cores = std::max(2U, std::thread::hardware_concurrency());
    double least = 1e9;
    for (const unsigned threads : {cores / 2, cores * 3 / 4, cores - 1})
        for (const bool streaming : {false, true}) {
            Copiers copiers(setup, threads, streaming);
            const auto pipeline = [&](std::size_t first, double growth) {
                const auto start = copiers.start(setup.upload ? setup.size : first);
                copiers.await(start + first);
                copiers.start(setup.upload ? 0 : setup.size - first);
                // The device stays a few chunks from the threads.
                setup.move(first, growth, start + ring / 2,
                           [&](std::size_t bytes) { copiers.await(setup.upload ? start + bytes : 0); });
                copiers.await(start + setup.size);
            };
            for (std::size_t first = mebibyte / 4; first <= mebibyte; first *= 2)
                for (const double growth : {1.5, 2.0, 3.0})
                    least = std::min(least, secondsFor(setup.size, [&] { pipeline(first, growth); }));
        }
    return least;
}

void probe(const Setup& setup, StagedTransfer& staged)
{
    const auto size = setup.size;
    const auto direction = setup.upload ? StagedTransfer::Direction::Upload : StagedTransfer::Direction::Download;
    const auto settings = staged.tune(direction, setup.buffer, 0, setup.paged, size);
    const auto pinned = [&] { setup.move(size, 1, 0, [](std::size_t) {}); };
    const auto staging = [&] { staged.transfer(direction, setup.buffer, 0, setup.paged, size, settings); };
    const std::chrono::milliseconds pause(2);
    const double whole = std::min({secondsFor(size, pinned), secondsFor(size, pinned), secondsFor(size, pinned)});
    const double inARow = whole / secondsFor(size, staging);
    const double paused = secondsFor(size, pinned, pause) / secondsFor(size, staging, pause);
    std::printf("%-8s %4zu MiB: pinned %5.1f GB/s; staged %.2f, after a pause of 2 ms %.2f; limit %.2f\n",
                setup.upload ? "upload" : "download", size / mebibyte, static_cast<double>(size) / whole / 1e9, inARow,
                paused, whole / leastSeconds(setup));
}

} // namespace

int main(int argc, char** argv)
{
    std::vector<std::size_t> sizes;
    for (int i = 1; i < argc; ++i)
        sizes.push_back(std::max(1UL, std::strtoul(argv[i], nullptr, 10)) * mebibyte);
    if (sizes.empty())
        sizes = {4 * mebibyte, 16 * mebibyte, 64 * mebibyte, 512 * mebibyte};
    const auto largest = std::max(std::ranges::max(sizes), ring + 2 * largestChunk);

    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    cl_int status = CL_SUCCESS;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    auto* context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    auto* queue = clCreateCommandQueue(context, device, 0, &status);
    auto* buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, largest, nullptr, &status);
    auto* host = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, largest, nullptr, &status);
    auto* pinned = static_cast<std::byte*>(
        clEnqueueMapBuffer(queue, host, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, largest, 0, nullptr, nullptr, &status));
    check(status);
    std::vector paged(largest, std::byte{1});
    std::memset(pinned, 1, largest);
    StagedTransfer staged(context, queue);
    for (const bool upload : {true, false})
        for (const auto size : sizes)
            probe({queue, buffer, pinned, paged.data(), size, upload}, staged);
}
