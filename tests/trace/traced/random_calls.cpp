// Random sequences of calls on several threads, by seed. It prints what each thread saw: codes, counts and data.
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <atomic>
#include <cstdio>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr std::size_t words = 256;
cl_device_id device;
cl_context context;
cl_program program;

class Walker {
public:
    explicit Walker(unsigned seed) : m_random(seed) {}

    std::string walk()
    {
        m_kernel = clCreateKernel(program, "stir", &m_error);
        newQueue();
        for (auto& buffer : m_buffers)
            newBuffer(buffer);
        for (int step = 0; step < 400; ++step)
            pick(3) ? enqueue() : pick(2) ? useEvents() : useObjects();
        for (auto* buffer : m_buffers)
            read(buffer);
        for (auto* event : m_events)
            note("release", clReleaseEvent(event));
        while (m_callbacks > 0)
            std::this_thread::yield();
        return m_log;
    }

private:
    unsigned pick(std::size_t count) { return static_cast<unsigned>(m_random() % count); }
    void note(const char* what, long value) { m_log += what + (" " + std::to_string(value) + "\n"); }

    template <class Query, class Object>
    void ask(const char* what, Query query, Object object, cl_uint name)
    {
        cl_ulong value = 0;
        note(what, query(object, name, sizeof value, &value, nullptr));
        note(what, static_cast<long>(value));
    }

    /// Drivers let go of a finished command on a thread of their own, so the count is awaited.
    template <class Query, class Object>
    void count(const char* what, Query query, Object object, cl_uint name)
    {
        clFinish(m_queue);
        cl_uint least = ~0U;
        for (int tries = 0; tries < 40 && least > 1; ++tries) {
            cl_uint value = 0;
            query(object, name, sizeof value, &value, nullptr);
            least = std::min(least, value);
            std::this_thread::sleep_for(std::chrono::microseconds(least > 1 ? 100 * tries : 0));
        }
        note(what, least);
    }

    void newQueue()
    {
        const cl_queue_properties list[]{CL_QUEUE_PROPERTIES, pick(2) ? CL_QUEUE_PROFILING_ENABLE : 0U, 0};
        m_queue = pick(2) ? clCreateCommandQueue(context, device, list[1], &m_error)
                          : clCreateCommandQueueWithProperties(context, device, pick(2) ? list : nullptr, &m_error);
        note("queue", m_error);
    }

    void newBuffer(cl_mem& buffer)
    {
        std::vector<cl_uint> values(words, static_cast<cl_uint>(m_random()));
        buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4 * words, values.data(), &m_error);
        note("buffer", m_error);
    }

    void read(cl_mem buffer)
    {
        std::vector<cl_uint> values(words);
        note("read", clEnqueueReadBuffer(m_queue, buffer, CL_TRUE, 0, 4 * words, values.data(), 0, nullptr, nullptr));
        note("sum", std::accumulate(values.begin(), values.end(), 0U,
                                    [](cl_uint sum, cl_uint one) { return 31 * sum + one; }));
    }

    void enqueue()
    {
        static const std::vector<cl_uint> constant(words, 7);
        const auto first = pick(3);
        auto* buffer = m_buffers[first];
        const auto value = static_cast<cl_uint>(m_random());
        const std::size_t size = 4 * (1 + pick(words)) + (pick(20) ? 0 : 4 * words); // some are too long
        cl_event made = nullptr;
        auto* wanted = pick(2) ? &made : nullptr;
        const cl_uint waits = m_events.empty() ? 0 : pick(std::min<std::size_t>(3, m_events.size()) + 1);
        const auto* list = waits ? m_events.data() : nullptr;
        switch (pick(7)) {
        case 0:
            note("write",
                 clEnqueueWriteBuffer(m_queue, buffer, pick(2), 0, size, constant.data(), waits, list, wanted));
            break;
        case 1: note("fill", clEnqueueFillBuffer(m_queue, buffer, &value, 4, 0, size, waits, list, wanted)); break;
        case 2:
            note("copy",
                 clEnqueueCopyBuffer(m_queue, buffer, m_buffers[(first + 1) % 3], 0, 0, size, waits, list, wanted));
            break;
        case 3:
            note("marker",
                 (pick(2) ? clEnqueueMarkerWithWaitList : clEnqueueBarrierWithWaitList)(m_queue, waits, list, wanted));
            break;
        case 4:
            if (auto* values = static_cast<cl_uint*>(
                    clEnqueueMapBuffer(m_queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                       std::min(size, 4 * words), waits, list, nullptr, &m_error))) {
                note("mapped", values[0] += value);
                note("unmap", clEnqueueUnmapMemObject(m_queue, buffer, values, 0, nullptr, wanted));
            }
            note("map", m_error);
            break;
        case 5: read(buffer); break;
        default:
            clSetKernelArg(m_kernel, 0, sizeof(cl_mem), &buffer);
            note("argument", clSetKernelArg(m_kernel, pick(20) ? 1 : 2, sizeof value, &value));
            note("launch", clEnqueueNDRangeKernel(m_queue, m_kernel, 1, nullptr, &words, &words, waits, list, wanted));
        }
        if (made)
            m_events.push_back(made);
    }

    void useEvents()
    {
        if (m_events.empty())
            return;
        const auto place = m_events.begin() + pick(m_events.size());
        cl_ulong time = 0;
        switch (pick(5)) {
        case 0:
            note("wait", clWaitForEvents(1, &*place));
            note("times", clGetEventProfilingInfo(*place, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr));
            return ask("status", clGetEventInfo, *place, CL_EVENT_COMMAND_EXECUTION_STATUS);
        case 1: return ask("type", clGetEventInfo, *place, CL_EVENT_COMMAND_TYPE);
        case 2:
            ++m_callbacks;
            return note("callback", clSetEventCallback(
                                        *place, CL_COMPLETE,
                                        [](cl_event, cl_int, void* left) { --*static_cast<std::atomic<int>*>(left); },
                                        &m_callbacks));
        case 3: count("event's count", clGetEventInfo, *place, CL_EVENT_REFERENCE_COUNT); [[fallthrough]];
        default: note("release", clReleaseEvent(*place)); m_events.erase(place);
        }
    }

    void useObjects()
    {
        auto& buffer = m_buffers[pick(3)];
        switch (pick(6)) {
        case 0: return ask("properties", clGetCommandQueueInfo, m_queue, CL_QUEUE_PROPERTIES);
        case 1: return note("flush", pick(2) ? clFlush(m_queue) : clFinish(m_queue));
        case 2:
            for (note("finish", clFinish(m_queue)); !m_events.empty(); m_events.pop_back())
                note("release", clReleaseEvent(m_events.back()));
            count("queue's count", clGetCommandQueueInfo, m_queue, CL_QUEUE_REFERENCE_COUNT);
            note("release", clReleaseCommandQueue(m_queue));
            return newQueue();
        case 3: {
            auto* gate = clCreateUserEvent(context, &m_error);
            note("gated", clEnqueueMarkerWithWaitList(m_queue, 1, &gate, nullptr));
            note("opened", clSetUserEventStatus(gate, CL_COMPLETE));
            return m_events.push_back(gate);
        }
        case 4: count("buffer's count", clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT); [[fallthrough]];
        default: note("release", clReleaseMemObject(buffer)); newBuffer(buffer);
        }
    }

    std::mt19937 m_random;
    std::string m_log;
    cl_int m_error = 0;
    cl_command_queue m_queue = nullptr;
    cl_kernel m_kernel = nullptr;
    cl_mem m_buffers[3]{};
    std::vector<cl_event> m_events;
    std::atomic<int> m_callbacks{0};
};

} // namespace

int main(int, char** argv)
{
    cl_platform_id platform = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    const char* source =
        "kernel void stir(global uint* a, uint b) { a[get_global_id(0)] = a[get_global_id(0)] * 33 + b; }";
    program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    if (clBuildProgram(program, 1, &device, nullptr, nullptr, nullptr) != CL_SUCCESS)
        return 1;
    std::string logs[3];
    {
        std::vector<std::jthread> threads;
        for (unsigned i = 0; i < 3; ++i)
            threads.emplace_back(
                [&, i] { logs[i] = Walker(3 * static_cast<unsigned>(std::stoul(argv[1])) + i).walk(); });
    }
    for (const auto& log : logs)
        std::fputs(log.c_str(), stdout);
}
