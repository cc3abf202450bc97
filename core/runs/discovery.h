// Finds a host's drivers and devices, with one engine for each driver so that none can take the others down.
#pragma once

#include "runs/engine.h"

namespace clscope {

struct Inventory {
    Host host;
    Catalogue catalogue;
    std::vector<Driver> drivers;
    std::string problem;      ///< why no engine answered at all
    bool needsEngine = false; ///< copying ours to the host would cure that
    Strings gpuAdvice;

    std::vector<Device> devices() const;
    /// What went wrong with each driver; and, if there is no device, what to install.
    Strings advice() const;
};

class Discovery {
public:
    enum class Depth { Catalogue, Devices, Details };

    /// Uses the plan's host, drivers and timeout. `changed` is called as each driver answers.
    Discovery(const Plan& plan, Depth depth, std::function<void()> changed);

    const Inventory& inventory() const { return m_inventory; }
    bool finished() const { return m_waiting == 0; }
    /// Spares a run the time that drivers take to load.
    Engines takeEngines();

private:
    void described(const event::Described& description);
    void load(std::size_t index);
    void settled();

    Plan m_plan;
    Depth m_depth;
    std::function<void()> m_changed;
    Inventory m_inventory;
    std::unique_ptr<Engine> m_describer;
    Engines m_engines;
    std::size_t m_waiting = 1;
};

} // namespace clscope
