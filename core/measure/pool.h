// Memory for trials: checked against what the device and the host have, and kept from one trial to the next.
#pragma once

#include "model/units.h"
#include "opencl/api.h"

#include <functional>
#include <list>

namespace clscope {

class DeviceBench;

enum class MemoryKind { Paged, Pinned, Device, SvmCoarse, SvmFine };

/// An allocation, released when this is destroyed.
struct Block {
    Block(DeviceBench& owner, MemoryKind of, Bytes length);

    DeviceBench* bench;
    MemoryKind kind;
    Bytes size;
    cl::Mem buffer;
    std::shared_ptr<std::byte> address; ///< none for a device buffer
    bool busy = true;
    bool reusable = true;
};

/// One per engine. Allocating and pinning cost far more than most samples, so blocks are reused.
class Pool {
public:
    /// A block of at least this size, busy until `recycle`. A fresh one is new, and exactly this size. Throws Skipped.
    Block& take(DeviceBench& bench, MemoryKind kind, Bytes size, bool fresh = false);
    /// Makes room for memory that a trial allocates by itself. Throws Skipped.
    void reserve(DeviceBench& bench, MemoryKind kind, Bytes size, std::uint64_t count = 1);
    /// Ends a trial.
    void recycle();
    /// Releases one bench's blocks, or all.
    void clear(const DeviceBench* bench = nullptr);

private:
    /// Releases idle blocks among those that count, oldest first, until their total fits. Returns that total.
    Bytes releaseIdle(const std::function<bool(const Block&)>& counts, const std::function<bool(Bytes)>& fits);
    void makeRoomOnDevice(const DeviceBench& bench, Bytes wanted);
    void makeRoomOnHost(const DeviceBench& bench, Bytes size, Bytes wanted);

    std::list<Block> m_blocks; ///< the least recently used first
    Bytes m_largest = 0;
    Bytes m_untouched = 0; ///< host memory taken in this trial, which the system may not count yet
    Bytes m_reserved = 0;  ///< device memory that this trial holds outside the pool
};

} // namespace clscope
