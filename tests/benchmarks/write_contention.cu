// Why small working sets are written slowly: the same stores, by as many blocks, to a set of each size. Prints GB/s.
#include <cstdio>

namespace {

__global__ void store(uint4* data, unsigned tiles, unsigned value)
{
    data[blockIdx.x % tiles * blockDim.x + threadIdx.x] = make_uint4(value, value, value, blockIdx.x);
}

} // namespace

int main()
{
    constexpr unsigned blocks = 1 << 18;
    uint4* data = nullptr;
    cudaMalloc(&data, 16 << 20);
    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    for (unsigned tiles = 4; tiles <= 4096; tiles *= 2) {
        store<<<blocks, 256>>>(data, tiles, 1);
        cudaEventRecord(start);
        store<<<blocks, 256>>>(data, tiles, 2);
        cudaEventRecord(end);
        cudaEventSynchronize(end);
        float milliseconds = 0;
        cudaEventElapsedTime(&milliseconds, start, end);
        std::printf("%u KiB: %.0f\n", 4 * tiles, blocks * 4096.0 / milliseconds / 1e6);
    }
}
