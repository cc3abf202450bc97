// An engine's drivers, and the benches made on their devices.
#pragma once

#include "measure/bench.h"
#include "opencl/drivers.h"

namespace clscope {

class Lab {
public:
    Lab(const Strings& libraries, bool details, std::function<void()> tick);
    ~Lab();
    Lab(const Lab&) = delete;
    Lab& operator=(const Lab&) = delete;

    const std::vector<Driver>& drivers() const { return m_drivers.described(); }
    /// The bench of one device, or of the first of two with the second as its peer. Throws Unsupported or ClError.
    Bench& benchFor(const std::vector<DeviceAddress>& devices);
    /// Waits for the trial's commands and releases its objects. After an error its memory is not trusted again.
    void endTrial(bool failed = false);
    /// Whether the bench used last can still carry a word to the device and back.
    bool answers();

private:
    cl_device_id find(const DeviceAddress& address);
    Bench& single(const DeviceAddress& address);

    cl::Drivers m_drivers;
    Workshop m_workshop;
    std::map<DeviceAddress, Bench> m_singles;
    std::map<DeviceAddress, Bench> m_pair; ///< the latest two devices in one context
    Bench* m_current = nullptr;
};

} // namespace clscope
