// The best that CUDA kernels get for a copy and a triad of 4 GiB buffers, by block, vectors a thread and cache hints.
// Prints GB/s, with every byte read or written counted.
#include <algorithm>
#include <cstdio>

namespace {

constexpr size_t size = size_t{4} << 30;

enum Hint { None, Streaming, Prefetch };

template <Hint hint>
__device__ float4 load(const float4* from)
{
    float4 value;
    if (hint != Prefetch)
        return hint == Streaming ? __ldcs(from) : *from;
    asm("ld.global.nc.L1::no_allocate.L2::256B.v4.f32 {%0, %1, %2, %3}, [%4];"
        : "=f"(value.x), "=f"(value.y), "=f"(value.z), "=f"(value.w)
        : "l"(from));
    return value;
}

template <bool triad, int vectors, Hint hint>
__global__ void move(const float4* a, const float4* b, float4* c)
{
    const size_t start = size_t{blockIdx.x} * blockDim.x * vectors + threadIdx.x;
    float4 values[vectors];
    for (int k = 0; k < vectors; ++k) {
        const auto x = values[k] = load<hint>(a + start + k * blockDim.x);
        if (triad) {
            const auto y = load<hint>(b + start + k * blockDim.x);
            values[k] = {x.x + 2 * y.x, x.y + 2 * y.y, x.z + 2 * y.z, x.w + 2 * y.w};
        }
    }
    for (int k = 0; k < vectors; ++k)
        if (hint == Streaming)
            __stcs(c + start + k * blockDim.x, values[k]);
        else
            c[start + k * blockDim.x] = values[k];
}

template <bool triad, int vectors, Hint hint>
void measure(float4* const* buffers)
{
    std::printf("%s, %d vectors, hint %d:", triad ? "triad" : "copy", vectors, hint);
    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    for (unsigned block = 64; block <= 1024; block *= 2) {
        float times[5];
        for (auto& milliseconds : times) {
            cudaEventRecord(start);
            move<triad, vectors, hint><<<size / 16 / vectors / block, block>>>(buffers[0], buffers[1], buffers[2]);
            cudaEventRecord(end);
            cudaEventSynchronize(end);
            cudaEventElapsedTime(&milliseconds, start, end);
        }
        std::sort(times, times + 5);
        std::printf(" %.0f", cudaGetLastError() == cudaSuccess ? (triad ? 3 : 2) * (size / 1e6) / times[2] : 0);
    }
    std::puts("");
}

template <bool triad, int... vectors>
void measureAll(float4* const* buffers)
{
    ((measure<triad, vectors, None>(buffers), measure<triad, vectors, Streaming>(buffers),
      measure<triad, vectors, Prefetch>(buffers)),
     ...);
}

__global__ void scramble(float* data)
{
    const size_t at = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    data[at] = static_cast<float>(static_cast<unsigned>(at) * 2654435761U >> 8);
}

} // namespace

int main()
{
    float4* buffers[3];
    for (auto*& buffer : buffers) {
        cudaMalloc(&buffer, size);
        scramble<<<size / 4 / 256, 256>>>(&buffer->x);
    }
    measureAll<false, 1, 2, 4, 8>(buffers);
    measureAll<true, 1, 2, 4>(buffers);
}
