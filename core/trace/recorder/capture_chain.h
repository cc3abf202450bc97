// The reads that a capture adds to the program's queue.
#pragma once

#include "trace/recorder/capture_arguments.h"

#include <algorithm>
#include <unistd.h>
#include <utility>

namespace clscope::recorder {

/// A chain of our own commands on the program's queue, each waiting for the one before.
class Chain {
public:
    Chain(cl_command_queue queue, std::span<const cl_event> first)
        : m_queue(queue), m_context(ask<cl_context>(REAL(clGetCommandQueueInfo), queue, CL_QUEUE_CONTEXT))
    {
        follow(first);
    }
    ~Chain() { follow({}); }
    Chain(const Chain&) = delete;
    Chain& operator=(const Chain&) = delete;

    const std::vector<cl_event>& last() const { return m_last; }

    void follow(std::span<const cl_event> events)
    {
        std::ranges::for_each(events, REAL(clRetainEvent));
        std::ranges::for_each(std::exchange(m_last, {events.begin(), events.end()}), REAL(clReleaseEvent));
    }

    template <class Enqueue, class... Leading>
    bool add(Enqueue enqueue, Leading... leading)
    {
        cl_event event = nullptr;
        if (enqueue(m_queue, leading..., static_cast<cl_uint>(m_last.size()), m_last.empty() ? nullptr : m_last.data(),
                    &event) != CL_SUCCESS)
            return false;
        follow({&event, 1});
        REAL(clReleaseEvent)(event);
        return true;
    }

    bool read(const MemoryArgument& place, const CapturedArgument& argument, void* to)
    {
        auto* memory = reinterpret_cast<cl_mem>(place.handle);
        const std::size_t origin[3] = {};
        const bool image = argument.kind == CapturedArgument::Kind::Image;
        if (place.isSvm)
            return add(REAL(clEnqueueSVMMemcpy), CL_FALSE, to, memory, argument.size);
        if (!(ask<cl_mem_flags>(REAL(clGetMemObjectInfo), memory, CL_MEM_FLAGS) &
              (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)))
            return image ? add(REAL(clEnqueueReadImage), memory, CL_FALSE, origin, argument.extents, 0, 0, to)
                         : add(REAL(clEnqueueReadBuffer), memory, CL_FALSE, 0, argument.size, to);
        auto* copy = REAL(clCreateBuffer)(m_context, CL_MEM_READ_WRITE, argument.size, nullptr, nullptr);
        return (image ? add(REAL(clEnqueueCopyImageToBuffer), memory, copy, origin, argument.extents, 0)
                      : add(REAL(clEnqueueCopyBuffer), memory, copy, 0, 0, argument.size)) &&
               readAndRelease(copy, argument.size, to);
    }

    /// By a read, and not a callback, which may come only after the program has ended.
    bool raise(std::uint32_t& flag)
    {
        std::uint32_t one = 1;
        return readAndRelease(REAL(clCreateBuffer)(m_context, CL_MEM_COPY_HOST_PTR, sizeof one, &one, nullptr),
                              sizeof one, &flag);
    }

    /// False if that takes so long that the launch may be waiting for the program, as through SVM.
    bool awaitLast() const
    {
        REAL(clFlush)(m_queue);
        for (const auto start = now(); now() - start < longestPause; ::usleep(100))
            if (ask<cl_int>(REAL(clGetEventInfo), m_last.front(), CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_COMPLETE)
                return true;
        return false;
    }

private:
    static constexpr std::uint64_t longestPause = 5'000'000'000;

    bool readAndRelease(cl_mem buffer, std::size_t size, void* to)
    {
        const bool added = add(REAL(clEnqueueReadBuffer), buffer, CL_FALSE, 0, size, to);
        REAL(clReleaseMemObject)(buffer);
        return added;
    }

    cl_command_queue m_queue;
    cl_context m_context;
    std::vector<cl_event> m_last;
};

} // namespace clscope::recorder
