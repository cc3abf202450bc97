// A command queue. Commands do not block unless they say so.
#pragma once

#include "opencl/program.h"

#include <array>

namespace clscope::cl {

/// A launch's sizes. A local size of 0 leaves the choice to the driver.
struct Range {
    std::array<std::size_t, 3> global{1, 1, 1};
    std::array<std::size_t, 3> local{0, 1, 1};
    cl_uint dimensions = 1;
    std::array<std::size_t, 3> offset{};
};

/// One dimension, with the items rounded up to whole groups.
Range line(std::size_t items, std::size_t local = 0);

/// What a command waits for, and where its own event goes.
struct Order {
    cl_event after = nullptr;
    Event* done = nullptr;
};

/// A command's times on the device's clock, in nanoseconds.
struct EventTimes {
    cl_ulong queued, submitted, started, ended;

    bool ordered() const { return queued <= submitted && submitted <= started && started <= ended; }
    double seconds() const { return static_cast<double>(ended - started) * 1e-9; }
};

EventTimes timesOf(cl_event event);
void wait(const Event& event);

class Queue {
public:
    Queue(cl_context context, cl_device_id device, bool profiling = false);

    cl_command_queue get() const { return m_handle.get(); }
    cl_device_id device() const { return m_device; }
    void flush() const { CL_CALL(clFlush, get()); }
    void finish() const { CL_CALL(clFinish, get()); }

    void write(cl_mem buffer, std::size_t offset, std::size_t size, const void* from, Order order = {}) const;
    void read(cl_mem buffer, std::size_t offset, std::size_t size, void* to, Order order = {}) const;
    void copy(cl_mem from, cl_mem to, std::size_t size) const;
    void migrate(cl_mem buffer, cl_mem_migration_flags flags = 0) const;
    void launch(const Kernel& kernel, const Range& range, Order order = {}) const;
    void svmCopy(void* to, const void* from, std::size_t size, Order order = {}) const;

    /// Mapping blocks. Unmapping does not.
    std::byte* map(cl_mem buffer, cl_map_flags flags, std::size_t size) const;
    void unmap(cl_mem buffer, void* address) const;
    void svmMap(void* address, cl_map_flags flags, std::size_t size) const;
    void svmUnmap(void* address) const;

private:
    QueueHandle m_handle;
    cl_device_id m_device;
};

} // namespace clscope::cl
