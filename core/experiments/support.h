// What experiments of several families need: capability tests, common steps and common wording.
#pragma once

#include "measure/device_clock.h"
#include "measure/tuning.h"
#include "model/sizes.h"

#include <fmt/format.h>

#include <bit>
#include <utility>

namespace clscope {

using Direction = StagedTransfer::Direction;

inline constexpr const char* bytesOnce = "Each byte counts once.";
inline constexpr const char* bytesBothWays = "Bytes read plus bytes written.";

/// Calls that are older than any capability query can be told only by the version.
void needsOpenCl12(DeviceBench& bench);
void needsImages(DeviceBench& bench);
void needsCoarseSvm(DeviceBench& bench);
void needsFineSvm(DeviceBench& bench);
void needsSystemSvm(DeviceBench& bench);

/// The size, rounded down to whole 32-bit words. Throws Skipped if that leaves nothing.
Bytes wholeWords(Bytes size);
/// A quick run of many experiments, which has time for only a few points of each.
bool isBrief(const Job& job);
bool hasWideVectors(const DeviceBench& bench);
bool hasDouble(const DeviceBench& bench);
/// For math.cl.
std::string mathOptions(const DeviceBench& bench);

/// Enough work-items to fill the device, in groups that a CPU's driver spreads over its cores: PoCL hands them out 32
/// at a time.
cl::Range fillingRange(DeviceBench& bench, const cl::Kernel& kernel);

/// Doubling from `first` to `last`; in the quick preset every other one, and `last`.
Points doubling(const Job& job, std::uint64_t first, std::uint64_t last);
/// Below this, a working set may be served by a cache. Drivers under-report their caches, hence the floor.
Bytes cacheReach(const DeviceBench& bench);
/// A working set well past the caches, if there is room for one.
Bytes uncachedSize(DeviceBench& bench, const Job& job);
Notes cacheNotes(const DeviceBench& bench, Bytes size);

/// Lets the user measure the fixed shape in place of the winner of a race.
ParameterInfo tuneParameter();
/// Races the shapes, and prepares the winner with the first shape as its reference.
/// `prepare` must leave filling and checking to the trial's checks, so that it is cheap.
Trial fastestOf(DeviceBench& bench, const Case& point, const Strings& shapes,
                const std::function<Trial(std::size_t)>& prepare);

/// For a route whose memory the host can always use. On a card of its own that is the host's, and nothing is uploaded.
Notes probeHostResidence(DeviceBench& bench);
/// Enqueues a range of one dimension as launches that even a small GPU ends before its watchdog strikes.
void launchInParts(const cl::Queue& queue, const cl::Kernel& kernel, cl::Range range);
/// Throws Unsupported if the driver lacks it.
void* extensionFunction(const DeviceBench& bench, const char* name);
#define CL_EXTENSION(bench, name) reinterpret_cast<name##_fn>(extensionFunction(bench, #name))
void needsExtension(const DeviceBench& bench, const char* extension);
/// Enqueues one command between host memory and a buffer.
void enqueueTransfer(const cl::Queue& queue, Direction direction, cl_mem buffer, Bytes offset, Bytes size,
                     std::byte* host);
/// Maps, copies in `commands` pieces, and enqueues the unmap.
void transferMapped(const cl::Queue& queue, Direction direction, cl_mem buffer, Bytes size, std::byte* host,
                    std::uint64_t commands = 1);
Check transfers(Direction direction, Memory* host, Memory* device, std::uint64_t commands = 1);

/// A kernel that reads a word of each page, so that the memory has to be on the bench's device.
struct Touch {
    template <class Argument>
    Touch(DeviceBench& on, const Argument& memory, Bytes size, Bytes step = 4 * KiB) : Touch(on, size, step)
    {
        kernel->set(0, memory);
    }

    /// Launches and waits.
    void operator()() const;
    /// That the last launch took place.
    Check check() const;
    /// And that the device saw the first word as the host has it, which changes with each sample.
    Check checkSeeing(const HostMemory* memory) const;

    DeviceBench* bench;
    const cl::Kernel* kernel;
    const DeviceBuffer* out;
    cl_uint* receipt;
    cl::Range range;

private:
    Touch(DeviceBench& on, Bytes size, Bytes step);
};

} // namespace clscope
