// The ends of a transfer: memory of any kind that can be filled with a pattern and checked against one.
#pragma once

#include "measure/pattern.h"
#include "opencl/queue.h"

namespace clscope {

class DeviceBench;

struct Stretch {
    Bytes offset;
    Bytes size;
    Pattern pattern;
};

using Stretches = std::vector<Stretch>;

class Memory {
public:
    Memory(DeviceBench& bench, Bytes size) : m_bench(bench), m_size(size) {}
    virtual ~Memory() = default;
    Memory(const Memory&) = delete;
    Memory& operator=(const Memory&) = delete;

    Bytes size() const { return m_size; }
    /// Both block, and take the stretches in order.
    virtual void write(const Stretches& stretches) = 0;
    /// Throws Mismatch.
    virtual void verify(const Stretches& stretches) = 0;

protected:
    DeviceBench& m_bench;

private:
    Bytes m_size;
};

/// Memory that the host can use directly: paged, pinned or fine-grain SVM.
class HostMemory : public Memory {
public:
    HostMemory(DeviceBench& bench, Bytes size, std::byte* start) : Memory(bench, size), data(start) {}
    void write(const Stretches& stretches) override;
    void verify(const Stretches& stretches) override;

    std::byte* const data;
};

/// Memory that the host reaches through commands.
class RemoteMemory : public Memory {
public:
    using Memory::Memory;
    void write(const Stretches& stretches) override;
    void verify(const Stretches& stretches) override;

    virtual void put(Bytes offset, Bytes size, const void* from) const = 0;
    virtual void get(Bytes offset, Bytes size, void* to) const = 0;
};

class DeviceBuffer : public RemoteMemory {
public:
    DeviceBuffer(DeviceBench& bench, Bytes size, cl_mem handle) : RemoteMemory(bench, size), mem(handle) {}
    void write(const Stretches& stretches) override;
    void verify(const Stretches& stretches) override;
    void put(Bytes offset, Bytes size, const void* from) const override;
    void get(Bytes offset, Bytes size, void* to) const override;
    void bindTo(const cl::Kernel& kernel, cl_uint index) const { kernel.set(index, mem); }

    /// Enqueues a kernel that writes the pattern over whole words.
    void generate(const Stretch& stretch) const;
    /// Lets kernels fill and scan the large stretches, which spares the link gigabytes. Stamps still cross it.
    DeviceBuffer* checkedOnDevice();

    const cl_mem mem;

private:
    bool suitsKernel(const Stretch& stretch) const;
    void scan(const Stretch& stretch);

    bool m_checkedOnDevice = false;
};

class CoarseSvm : public RemoteMemory {
public:
    CoarseSvm(DeviceBench& bench, Bytes size, std::byte* start) : RemoteMemory(bench, size), data(start) {}
    void put(Bytes offset, Bytes size, const void* from) const override;
    void get(Bytes offset, Bytes size, void* to) const override;

    std::byte* const data;
};

} // namespace clscope
