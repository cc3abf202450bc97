#include "runs/discovery.h"

#include "model/formatted.h"
#include "runs/remote.h"

#include <utility>

namespace clscope {

namespace {

/// One library may be registered twice, by its name and by a path, or through a link. The first entry keeps it.
void dropTwins(std::vector<Driver>& drivers)
{
    for (auto& driver : drivers)
        if (!driver.loadedFrom.empty() && findBy(drivers, &Driver::loadedFrom, driver.loadedFrom) != &driver)
            driver.platforms.clear();
}

} // namespace

std::vector<Device> Inventory::devices() const
{
    std::vector<Device> all;
    for (const auto& driver : drivers)
        for (const auto& platform : driver.platforms)
            append(all, platform.devices);
    return all;
}

Strings Inventory::advice() const
{
    if (!problem.empty())
        return {problem};
    Strings lines;
    for (const auto& driver : drivers)
        if (!driver.problem.empty())
            lines.push_back(oneLine(formatted("The driver {} {}.", driver.file, driver.problem)));
    if (devices().empty())
        lines.push_back("No OpenCL device was found. Install your GPU's driver (nvidia-opencl-icd, intel-opencl-icd or "
                        "mesa-opencl-icd) or, for any CPU, PoCL: sudo apt install pocl-opencl-icd");
    if (std::ranges::none_of(
            devices(), [](const Device& one) { return one.properties.lists("CL_DEVICE_TYPE", "CL_DEVICE_TYPE_GPU"); }))
        append(lines, gpuAdvice);
    return lines;
}

Discovery::Discovery(const Plan& plan, Depth depth, std::function<void()> changed)
    : m_plan(plan), m_depth(depth), m_changed(std::move(changed)),
      m_describer(std::make_unique<Engine>(plan.host, plan.timeoutSeconds))
{
    m_describer->onEvent = [this](const Event& event) {
        if (const auto* description = std::get_if<event::Described>(&event))
            described(*description);
    };
    m_describer->onDeath = [this](const EngineDeath& death) {
        using enum EngineDeath::Cause;
        m_inventory.problem = formatted("The engine {}.", death.text);
        m_inventory.needsEngine = !m_plan.host.empty() && (death.cause == NotInstalled || death.cause == OtherVersion);
        m_describer.reset();
        settled();
    };
    m_describer->send(request::Describe{plan.drivers});
}

void Discovery::described(const event::Described& description)
{
    m_inventory = {description.host, description.catalogue, description.drivers};
    m_inventory.gpuAdvice = description.gpuAdvice;
    m_describer.reset();
    for (std::size_t i = 0; i < m_inventory.drivers.size() && m_depth != Depth::Catalogue; ++i)
        if (m_inventory.drivers[i].problem.empty())
            load(i);
    settled();
}

void Discovery::load(std::size_t index)
{
    ++m_waiting;
    const Strings libraries{m_inventory.drivers[index].library};
    auto& engine = *(m_engines[libraries] = std::make_unique<Engine>(m_plan.host, m_plan.timeoutSeconds));
    engine.onEvent = [this, index, libraries, &engine](const Event& event) {
        auto& driver = m_inventory.drivers[index];
        if (const auto* verdict = std::get_if<event::Verdict>(&event))
            driver.problem = "failed: " + verdict->reason;
        if (const auto* loaded = std::get_if<event::Loaded>(&event); loaded && !loaded->drivers.empty()) {
            driver.problem = loaded->drivers.front().problem;
            driver.platforms = loaded->drivers.front().platforms;
            driver.loadedFrom = loaded->drivers.front().loadedFrom;
            dropTwins(m_inventory.drivers);
        }
        if (!std::holds_alternative<event::Done>(event))
            return;
        // A driver's further platforms are numbered past all the first ones, so no number depends on another driver.
        auto number = index;
        for (auto& platform : driver.platforms) {
            platform.number = static_cast<unsigned>(std::exchange(number, number + m_inventory.drivers.size()));
            for (auto& device : platform.devices)
                device.id = formatted("{}:{}", platform.number, device.address.device);
        }
        engine.onDeath = [this, libraries](const EngineDeath&) { m_engines.erase(libraries); };
        settled();
    };
    engine.onDeath = [this, index, libraries](const EngineDeath& death) {
        m_inventory.drivers[index].problem = death.text + " while it was being loaded and queried";
        m_inventory.drivers[index].platforms.clear();
        m_engines.erase(libraries);
        settled();
    };
    engine.send(request::Load{libraries, m_depth == Depth::Details});
}

void Discovery::settled()
{
    --m_waiting;
    m_changed();
}

Engines Discovery::takeEngines()
{
    return std::exchange(m_engines, {});
}

} // namespace clscope
