// What CUDA gets from the same link: pinned copies of 512 MiB, timed on the host; and from a copy
// within the device, both ways counted. Prints medians in GB/s as JSON.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr size_t size = size_t{512} << 20;

void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
        std::exit(1);
    }
}

template <class Enqueue>
double rate(double bytes, Enqueue enqueue)
{
    std::vector<double> seconds;
    for (int i = 0; i < 21; ++i) {
        const auto start = std::chrono::steady_clock::now();
        enqueue();
        check(cudaDeviceSynchronize());
        seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(seconds.begin(), seconds.end());
    return bytes / seconds[seconds.size() / 2] / 1e9;
}

} // namespace

int main()
{
    unsigned* host[2];
    void* device[2];
    cudaStream_t streams[2];
    for (int i = 0; i < 2; ++i) {
        check(cudaMallocHost(&host[i], size));
        check(cudaMalloc(&device[i], size));
        check(cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking));
        std::generate_n(host[i], size / 4, [x = 1U]() mutable { return x = x * 1664525U + 1013904223U; });
        check(cudaMemcpy(device[i], host[i], size, cudaMemcpyHostToDevice));
    }
    const auto up = [&] { check(cudaMemcpyAsync(device[0], host[0], size, cudaMemcpyHostToDevice, streams[0])); };
    const auto down = [&] { check(cudaMemcpyAsync(host[1], device[1], size, cudaMemcpyDeviceToHost, streams[1])); };
    const double upload = rate(size, up);
    const double download = rate(size, down);
    // The better of whole buffers, and chunks fed to both directions in turn.
    const auto inChunks = [&](size_t chunk) {
        for (size_t at = 0; at < size; at += chunk) {
            check(cudaMemcpyAsync(static_cast<char*>(device[0]) + at, host[0] + at / 4, chunk, cudaMemcpyHostToDevice,
                                  streams[0]));
            check(cudaMemcpyAsync(host[1] + at / 4, static_cast<char*>(device[1]) + at, chunk, cudaMemcpyDeviceToHost,
                                  streams[1]));
        }
    };
    const double duplex =
        std::max(rate(2.0 * size, [&] { inChunks(size); }), rate(2.0 * size, [&] { inChunks(8 << 20); }));
    const double copy = rate(2.0 * 8 * size, [&] {
        for (int i = 0; i < 8; ++i)
            check(cudaMemcpyAsync(device[1], device[0], size, cudaMemcpyDeviceToDevice, streams[0]));
    });
    std::printf("{\"upload\": %.2f, \"download\": %.2f, \"duplex\": %.2f, \"copy\": %.0f}\n", upload, download, duplex,
                copy);
}
