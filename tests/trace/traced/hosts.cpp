// A program whose host does things between its commands. Its argument names a scene. Tests find lines by their
// comments.
#include "../../../examples/trace/example.h"
#include "nvtx.h"

#include <algorithm>
#include <thread>

#include <unistd.h>

namespace {

constexpr std::size_t words = 1 << 16;
std::vector<cl_uint> data(words);

[[gnu::noipa]] void stirFor(int rounds)
{
    for (int round = 0; round < rounds; ++round)
        for (std::size_t i = 1; i < words; ++i)
            data[i] = (data[i - 1] ^ data[i - 1] >> 7) * 2654435761U + static_cast<cl_uint>(round) + data[i];
}

[[gnu::noipa]] void decode()
{
    for (int round = 0; round < 45; ++round)
        for (std::size_t i = 1; i < words; ++i) // DECODE
            data[i] += (data[i - 1] ^ data[i - 1] >> 7) * 2654435761U + 1;
}

[[gnu::noipa, gnu::flatten]] void sortCopy()
{
    auto copy = data;
    std::make_heap(copy.begin(), copy.end());
    std::sort_heap(copy.begin(), copy.end());
    data[0] += copy[words / 2];
}

[[gnu::noipa]] void pace(int milliseconds)
{
    ::usleep(1000 * static_cast<unsigned>(milliseconds));
}

[[gnu::noipa]] void receive(int from, int askedThrough)
{
    char byte = 0;
    data[0] += static_cast<cl_uint>(::write(askedThrough, &byte, 1));
    data[0] += static_cast<cl_uint>(::read(from, &byte, 1));
}

struct Scene : Example {
    Scene() : Example(0, nullptr) { bind(kernel, in, out, 8); }

    [[gnu::noipa]] void upload(const std::vector<cl_uint>& values)
    {
        check(clEnqueueWriteBuffer(queue, in, CL_TRUE, 0, 4 * words, values.data(), 0, nullptr, nullptr)); // UPLOAD
    }

    [[gnu::noipa]] void step(int pause = 0)
    {
        check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &words, nullptr, 0, nullptr, nullptr));
        if (pause)
            pace(pause);
        check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, 4 * words, result.data(), 0, nullptr, nullptr));
    }

    cl_mem in = buffer(words, CL_MEM_READ_ONLY);
    cl_mem out = buffer(words);
    std::vector<cl_uint> result = std::vector<cl_uint>(words);
};

} // namespace

int main(int, char** argv)
{
    const std::string name = argv[1];
    const char* rank = std::getenv(std::getenv("PMI_RANK") ? "PMI_RANK" : "OMPI_COMM_WORLD_RANK");
    int ends[2]{};
    int requests[2]{};
    if (name == "reads" && ::pipe(ends) == 0 && ::pipe(requests) == 0)
        std::thread([=] {
            for (char byte = 0; ::read(requests[0], &byte, 1) == 1;)
                if (pace(10); ::write(ends[1], &byte, 1) != 1)
                    break;
        }).detach();
    Scene scene;
    const Nvtx nvtx;
    const int frames = name == "service" || name == "lingers" ? 6000 : rank && rank == std::string("1") ? 400 : 100;
    for (int frame = 1; frame <= frames && ::access("stop", F_OK) != 0; ++frame) {
        if (name == "computes")
            decode();
        else if (name == "worker")
            std::thread(decode).join();
        else if (name == "reads")
            receive(ends[0], requests[1]);
        else if (name == "shares")
            decode(), stirFor(30), sortCopy();
        else
            pace(name == "stalls" && frame == 61 ? 600 : 5);
        nvtx.push("load");
        scene.upload(data); // LOOP
        nvtx.pop();
        nvtx.push("step <1>");
        scene.step(name == "lingers" ? 40 : 0);
        nvtx.pop();
    }
    std::puts("done");
}
