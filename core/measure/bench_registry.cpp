#include "measure/bench_registry.h"

#include "model/formatted.h"
#include "opencl/properties.h"
#include "system/interrupts.h"

namespace clscope {
namespace {

std::shared_ptr<_cl_context> contextOf(const std::vector<cl_device_id>& devices)
{
    const auto platform = cl::as<cl_context_properties>(CL_INFO(clGetDeviceInfo, devices.front(), CL_DEVICE_PLATFORM));
    const cl_context_properties properties[]{CL_CONTEXT_PLATFORM, platform, 0};
    return cl::Context(
        CL_MAKE(clCreateContext, properties, static_cast<cl_uint>(devices.size()), devices.data(), nullptr, nullptr));
}

bool offersACpu(const std::vector<Driver>& drivers)
{
    for (const auto& driver : drivers)
        for (const auto& platform : driver.platforms)
            if (std::ranges::any_of(platform.devices, [](const Device& one) { return one.properties.isCpu(); }))
                return true;
    return false;
}

} // namespace

BenchRegistry::BenchRegistry(const Strings& libraries, bool details, std::function<void()> tick)
    : m_drivers(libraries, details), m_resources{.tick = std::move(tick)}
{
}

BenchRegistry::~BenchRegistry()
{
    endTrial(true);
}

cl_device_id BenchRegistry::find(const DeviceAddress& address)
{
    if (address.parts) {
        const auto whole = cl::deviceProperties(m_drivers.find({address.library, address.platform, address.device}));
        if (!whole.lists("CL_DEVICE_PARTITION_PROPERTIES", "CL_DEVICE_PARTITION_EQUALLY") ||
            std::min(whole.number("CL_DEVICE_PARTITION_MAX_SUB_DEVICES"), whole.number("CL_DEVICE_MAX_COMPUTE_UNITS")) <
                address.parts)
            throw Unsupported(formatted("the device cannot be split into {} sub-devices", address.parts));
    }
    return m_drivers.find(address);
}

DeviceBench& BenchRegistry::single(const DeviceAddress& address)
{
    const bool isNew = !m_singles.contains(address);
    if (isNew) {
        auto* device = find(address);
        m_singles.try_emplace(address, m_resources, device, contextOf({device}));
    }
    // A thread that lands on such a processor stays there, and slows some curves of that one run by a third. On a
    // machine that has just started, only our own work shows which it is.
    if ((isNew || secondsSince(m_lookedAtInterrupts) > 0.25) && !offersACpu(drivers())) {
        for (const auto& [known, bench] : m_singles)
            if (const auto card = bench.properties().text("PCI_ADDRESS"); !card.empty())
                keepThreadsOff(interruptProcessors(card));
        m_lookedAtInterrupts = Clock::now();
    }
    return m_singles.at(address);
}

DeviceBench& BenchRegistry::benchFor(const std::vector<DeviceAddress>& devices)
{
    m_current = nullptr;
    const auto& from = devices.at(0);
    const auto& to = devices.back();
    const bool together = from != to && from.library == to.library && from.platform == to.platform;
    if (together && !(m_pair.contains(from) && m_pair.contains(to))) {
        m_pair.clear();
        const auto context = contextOf({find(from), find(to)});
        for (const auto& address : devices)
            m_pair.try_emplace(address, m_resources, find(address), context);
    }
    auto& bench = together ? m_pair.at(from) : single(from);
    bench.peer = together ? &m_pair.at(to) : from != to ? &single(to) : nullptr;
    m_current = &bench;
    return bench;
}

void BenchRegistry::endTrial(bool failed)
{
    for (const auto* bench : {m_current, m_current ? m_current->peer : nullptr})
        if (bench)
            bench->drain();
    m_resources.pinnedThreads.reset();
    while (!m_resources.kept.empty())
        m_resources.kept.pop_back();
    m_resources.pool.recycle();
    if (failed)
        m_resources.pool.clear();
}

bool BenchRegistry::answers()
{
    try {
        for (auto* bench : {m_current, m_current ? m_current->peer : nullptr})
            if (bench) {
                bench->queue().write(bench->mailbox(), 0, 4, bench->outbox().data());
                bench->queue().read(bench->mailbox(), 0, 4, bench->inbox().data());
                bench->queue().finish();
            }
        return true;
    } catch (const cl::ClError&) {
        return false;
    }
}

} // namespace clscope
