// Loads an engine's drivers, and keeps a bench for each device, or pair of devices, that is asked for.
#pragma once

#include "measure/bench.h"
#include "opencl/drivers.h"

namespace clscope {

class BenchRegistry {
public:
    BenchRegistry(const Strings& libraries, bool details, std::function<void()> tick);
    ~BenchRegistry();
    BenchRegistry(const BenchRegistry&) = delete;
    BenchRegistry& operator=(const BenchRegistry&) = delete;

    const std::vector<Driver>& drivers() const { return m_drivers.described(); }
    /// The bench of one device, or of the first of two with the second as its peer. Throws Unsupported or ClError.
    DeviceBench& benchFor(const std::vector<DeviceAddress>& devices);
    /// Waits for the trial's commands and releases its objects. After an error its memory is not trusted again.
    void endTrial(bool failed = false);
    /// Whether the bench used last can still carry a word to the device and back.
    bool answers();

private:
    cl_device_id find(const DeviceAddress& address);
    DeviceBench& single(const DeviceAddress& address);

    cl::Drivers m_drivers;
    TrialResources m_resources;
    std::map<DeviceAddress, DeviceBench> m_singles;
    std::map<DeviceAddress, DeviceBench> m_pair; ///< the latest two devices in one context
    DeviceBench* m_current = nullptr;
    Clock::time_point m_lookedAtInterrupts;
};

} // namespace clscope
