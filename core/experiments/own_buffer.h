// A buffer argument of a user's kernel: filled, fenced by guard bytes, restored, and compared with a reference.
#pragma once

#include "measure/bench.h"
#include "model/kernel_arguments.h"

namespace clscope {

class OwnBuffer {
public:
    /// Allocates and fills it, for this trial. Throws Skipped or InputError.
    OwnBuffer(DeviceBench& bench, KernelArgument argument, const BufferSetting& setting, const Numbers& problem);

    const KernelArgument& argument() const { return m_argument; }
    Filling filling() const { return m_filling; }
    cl_mem get() const { return m_inner.get(); }
    Bytes size() const { return m_size; }
    const std::byte* initial() const { return m_initial; }

    /// Draws other random contents.
    void shuffle();
    /// Enqueues a copy of the initial contents over whatever the kernel left.
    void restore() const;
    /// Overwrites all of it on the device, so that an upload that is lost or cut short shows.
    void spoil() const;
    /// Throws Mismatch unless it holds the initial contents.
    void checkUploaded() const;
    /// Takes what the buffer holds now as right. Returns the bytes that differ from the initial contents.
    Bytes adoptOutput();
    /// Whether what was adopted differs from the present contents, where the kernel has changed them.
    bool outputMoved() const;

    /// These throw Mismatch, naming the argument.
    void checkGuards() const;
    /// All of it, or where the adopted changes begin and end.
    void checkOutput(bool whole, double tolerance, const std::string& reference) const;
    void checkBytes(const std::byte* found, Bytes offset, Bytes size, double tolerance,
                    const std::string& reference) const;

private:
    void allocate();
    void fillWith(std::string_view repeated);
    void upload() const;
    void read(Bytes offset, Bytes size, std::byte* to) const;
    double laneAt(const std::byte* at) const;
    double totalOf(const std::byte* bytes) const;

    DeviceBench& m_bench;
    KernelArgument m_argument;
    Filling m_filling;
    Bytes m_lane;
    Bytes m_size = 0;
    Bytes m_indexLimit;
    Pattern m_guard{freshSeed()};
    DeviceBuffer* m_fenced = nullptr;
    cl::Mem m_inner;
    DeviceBuffer* m_pristine = nullptr;
    std::byte* m_initial = nullptr;
    std::byte* m_expected = nullptr;
    std::byte* m_found = nullptr;
    Bytes m_firstChange = 0;
    Bytes m_lastChange = 0;
    /// Of a typical output, so that a result near zero is not held to more digits than the rest.
    double m_magnitude = 0;
};

} // namespace clscope
