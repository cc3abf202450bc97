// One device, ready for experiments: its queues, programs and memory.
#pragma once

#include "measure/memory.h"
#include "measure/outcomes.h"
#include "measure/pool.h"
#include "measure/stopwatch.h"
#include "opencl/signatures.h"
#include "opencl/staged_transfer.h"
#include "system/pinned_threads.h"

#include <any>
#include <future>

namespace clscope {

/// The text of a file in resources/kernels.
const std::string& kernelSource(const std::string& name);

/// What trials take and give back. All the benches of an engine share it, for they share the host's memory.
struct TrialResources {
    Pool pool;
    std::vector<std::shared_ptr<void>> kept; ///< the current trial's objects
    std::function<void()> tick = [] {};
    std::shared_ptr<PinnedThreads> pinnedThreads = {};
};

class DeviceBench {
public:
    DeviceBench(TrialResources& resources, cl_device_id device, std::shared_ptr<_cl_context> context);
    ~DeviceBench();
    DeviceBench(const DeviceBench&) = delete;
    DeviceBench& operator=(const DeviceBench&) = delete;

    cl_device_id device() const { return m_device; }
    cl_context context() const { return m_context.get(); }
    const Properties& properties() const { return m_properties; }
    Bytes largestAllocation() const;
    Bytes deviceMemory() const;
    bool sharesHostMemory() const;
    unsigned computeUnits() const;

    /// In order and without profiling. Further ones are for overlapping work.
    const cl::Queue& queue(std::size_t index = 0);
    const cl::Queue& profilingQueue();
    /// Waits for every queue, whatever errors they hold.
    void drain() const;
    /// Shows that the driver still answers. Throws Cancelled.
    void tick() const { m_resources.tick(); }

    /// Until the trial ends, on a CPU device that has a worker for every processor. None is idle when the last one
    /// wakes, so Linux may queue it behind another thread.
    void pinWorkers(Pinning pinning);
    void unpinWorkers() { m_resources.pinnedThreads.reset(); }
    bool hasPinnedWorkers() const { return m_resources.pinnedThreads != nullptr; }

    // These live until the trial ends, and so until its commands have. All throw Skipped if there is no room.
    HostMemory* paged(Bytes size);
    HostMemory* pinned(Bytes size);
    HostMemory* fineSvm(Bytes size);
    CoarseSvm* coarseSvm(Bytes size);
    DeviceBuffer* buffer(Bytes size);
    /// For commands that act on a whole buffer, or depend on its past.
    DeviceBuffer* freshBuffer(Bytes size);
    Pool& pool() const { return m_resources.pool; }

    template <class Object, class... Arguments>
    Object* keep(Arguments&&... arguments)
    {
        auto object = std::make_shared<Object>(std::forward<Arguments>(arguments)...);
        m_resources.kept.push_back(object);
        return object.get();
    }

    /// Works something out once for this device.
    template <class Function>
    auto& remember(const std::string& key, Function function)
    {
        using Value = decltype(function());
        if (!m_remembered.contains(key))
            learn(key, [&] { return std::any(function()); });
        return std::any_cast<Value&>(m_remembered.at(key));
    }

    /// Built once; a build that failed fails again at once. Throws Unsupported without a compiler.
    cl_program program(const std::string& source, const std::string& options = {});
    /// Starts that build on another thread, if the device has no use for the host's cores and there are many.
    void buildAhead(const std::string& source, const std::string& options);
    /// What a program declares, found once.
    const std::vector<KernelSignature>& signatures(const std::string& source, const std::string& options,
                                                   const std::string& declared = {});
    /// A kernel from resources/kernels, for this trial.
    const cl::Kernel* kernel(const std::string& name, const std::string& file = "common.cl",
                             const std::string& options = {});
    /// One of common.cl, for a caller that sets every argument before each launch.
    const cl::Kernel& sharedKernel(const std::string& name);
    /// The wanted work-group size, or the largest power of two that the kernel allows.
    std::size_t groupSize(const cl::Kernel& kernel, std::size_t wanted = 256) const;

    StagedTransfer& staged();
    /// Pinned scratch memory for checks. Apart, so that a lost read cannot pass for what was written.
    std::span<std::byte> outbox();
    std::span<std::byte> inbox();
    /// A few words on the device, for a kernel's verdict.
    cl_mem mailbox();

    DeviceBench* peer = nullptr; ///< the destination, in an experiment on pairs
    /// Why the device's clock cannot be used; empty if it can; nothing until it has been checked.
    std::optional<std::string> clockProblem;
    bool foundToCrawl = false; ///< so that its sizes are cut down

private:
    void learn(const std::string& key, const std::function<std::any()>& function);

    TrialResources& m_resources;
    cl_device_id m_device;
    std::shared_ptr<_cl_context> m_context;
    Properties m_properties;
    std::map<std::size_t, cl::Queue> m_queues;
    std::map<std::string, std::shared_future<cl::Program>> m_programs;
    std::map<std::string, cl::Kernel> m_kernels;
    std::map<std::string, std::any> m_remembered;
    std::optional<Block> m_outbox;
    std::optional<Block> m_inbox;
    std::optional<Block> m_mailbox;
    std::optional<StagedTransfer> m_staged;
};

/// A file of resources/kernels, after the pattern functions that any of them may use.
std::string programSource(const std::string& file);

} // namespace clscope
