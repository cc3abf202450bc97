// Loads the chosen drivers, and no others, and finds their devices.
#pragma once

#include "model/device.h"
#include "opencl/api.h"

namespace clscope::cl {

class Drivers {
public:
    /// The ICD loader reads its drivers once, so a process can make only one of these, before any other OpenCL call.
    explicit Drivers(const Strings& libraries, bool details = false);

    /// Ids are left for the RunExecutor, which sees all drivers.
    const std::vector<Driver>& described() const { return m_drivers; }
    /// Splits the device if the address asks for a part. Throws ClError.
    cl_device_id find(const DeviceAddress& address);

private:
    Platform describe(cl_platform_id platform, DeviceAddress address, bool details);

    std::vector<Driver> m_drivers;
    std::map<DeviceAddress, cl_device_id> m_devices;
    std::vector<SubDevice> m_parts;
};

} // namespace clscope::cl
