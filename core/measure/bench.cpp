#include "measure/bench.h"

#include "measure/one_off.h"
#include "opencl/properties.h"
#include "system/host.h"

#include <bit>

namespace clscope {
namespace {

constexpr std::size_t profilingIndex = SIZE_MAX;
constexpr Bytes scratchSize = 16 * MiB;
/// The least that OpenCL promises, for a driver that will not say.
constexpr Bytes assumedAllocation = 128 * MiB;

std::span<std::byte> scratch(DeviceBench& bench, std::optional<Block>& block)
{
    if (!block)
        block.emplace(bench, MemoryKind::Pinned,
                      std::clamp(std::bit_floor(std::min(bench.largestAllocation(), bench.deviceMemory() / 64)),
                                 4 * KiB, scratchSize));
    return {block->address.get(), block->size};
}

} // namespace

std::string programSource(const std::string& file)
{
    return kernelSource("pattern.cl") + "#line 1\n" + kernelSource(file);
}

DeviceBench::DeviceBench(TrialResources& resources, cl_device_id device, std::shared_ptr<_cl_context> context)
    : m_resources(resources), m_device(device), m_context(std::move(context)),
      m_properties(cl::deviceProperties(device))
{
}

DeviceBench::~DeviceBench()
{
    drain();
    m_resources.pool.clear(this);
}

void DeviceBench::learn(const std::string& key, const std::function<std::any()>& function)
{
    const OneOff once;
    m_remembered.emplace(key, function());
}

void DeviceBench::pinWorkers(Pinning pinning)
{
    if (!hasPinnedWorkers() && m_properties.isCpu() && computeUnits() >= allowedProcessors())
        m_resources.pinnedThreads = std::make_shared<PinnedThreads>(pinning);
}

Bytes DeviceBench::largestAllocation() const
{
    const Bytes size = m_properties.number("CL_DEVICE_MAX_MEM_ALLOC_SIZE");
    return size ? size : assumedAllocation;
}

Bytes DeviceBench::deviceMemory() const
{
    const Bytes size = m_properties.number("CL_DEVICE_GLOBAL_MEM_SIZE");
    return size ? size : 4 * largestAllocation();
}

bool DeviceBench::sharesHostMemory() const
{
    return clscope::sharesHostMemory(m_properties);
}

unsigned DeviceBench::computeUnits() const
{
    return static_cast<unsigned>(
        std::clamp<std::uint64_t>(m_properties.number("CL_DEVICE_MAX_COMPUTE_UNITS"), 1, 65536));
}

const cl::Queue& DeviceBench::queue(std::size_t index)
{
    return m_queues.try_emplace(index, context(), m_device, index == profilingIndex).first->second;
}

const cl::Queue& DeviceBench::profilingQueue()
{
    return queue(profilingIndex);
}

void DeviceBench::drain() const
{
    for (const auto& [index, queue] : m_queues)
        clFinish(queue.get());
}

HostMemory* DeviceBench::paged(Bytes size)
{
    return keep<HostMemory>(*this, size, pool().take(*this, MemoryKind::Paged, size).address.get());
}

HostMemory* DeviceBench::pinned(Bytes size)
{
    return keep<HostMemory>(*this, size, pool().take(*this, MemoryKind::Pinned, size).address.get());
}

HostMemory* DeviceBench::fineSvm(Bytes size)
{
    return keep<HostMemory>(*this, size, pool().take(*this, MemoryKind::SvmFine, size).address.get());
}

CoarseSvm* DeviceBench::coarseSvm(Bytes size)
{
    return keep<CoarseSvm>(*this, size, pool().take(*this, MemoryKind::SvmCoarse, size).address.get());
}

DeviceBuffer* DeviceBench::buffer(Bytes size)
{
    return keep<DeviceBuffer>(*this, size, pool().take(*this, MemoryKind::Device, size).buffer.get());
}

DeviceBuffer* DeviceBench::freshBuffer(Bytes size)
{
    return keep<DeviceBuffer>(*this, size, pool().take(*this, MemoryKind::Device, size, true).buffer.get());
}

cl_program DeviceBench::program(const std::string& source, const std::string& options)
{
    if (m_properties.at("CL_DEVICE_COMPILER_AVAILABLE") == Property(false))
        throw Unsupported("the driver has no compiler");
    auto& program = m_programs[options + '\0' + source]; // a future keeps a failure too
    if (!program.valid())
        program = std::async(std::launch::deferred, cl::buildSource, context(), source, options);
    const OneOff once;
    auto* built = program.get().get();
    tick();
    return built;
}

void DeviceBench::buildAhead(const std::string& source, const std::string& options)
{
    if (m_properties.isCpu() || usableCores() < 8)
        return;
    if (auto& program = m_programs[options + '\0' + source]; !program.valid())
        program = std::async(std::launch::async, cl::buildSource, context(), source, options);
}

const std::vector<KernelSignature>& DeviceBench::signatures(const std::string& source, const std::string& options,
                                                            const std::string& declared)
{
    return remember("signatures " + options + '\0' + declared + '\0' + source, [&] {
        return cl::signaturesOf(program(source, options + cl::withArgumentInfo), queue(), source, options, declared);
    });
}

const cl::Kernel* DeviceBench::kernel(const std::string& name, const std::string& file, const std::string& options)
{
    return keep<cl::Kernel>(program(programSource(file), options), name);
}

const cl::Kernel& DeviceBench::sharedKernel(const std::string& name)
{
    if (!m_kernels.contains(name))
        m_kernels.try_emplace(name, program(programSource("common.cl")), name);
    return m_kernels.at(name);
}

std::size_t DeviceBench::groupSize(const cl::Kernel& kernel, std::size_t wanted) const
{
    const auto limit = kernel.largestGroup(m_device);
    return wanted <= limit ? wanted : std::bit_floor(limit);
}

StagedTransfer& DeviceBench::staged()
{
    if (!m_staged)
        m_staged.emplace(context(), queue().get(), usableCores());
    return *m_staged;
}

std::span<std::byte> DeviceBench::outbox()
{
    return scratch(*this, m_outbox);
}

std::span<std::byte> DeviceBench::inbox()
{
    return scratch(*this, m_inbox);
}

cl_mem DeviceBench::mailbox()
{
    if (!m_mailbox)
        m_mailbox.emplace(*this, MemoryKind::Device, 64);
    return m_mailbox->buffer.get();
}

} // namespace clscope
