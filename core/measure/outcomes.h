// The ways in which a measurement ends without a figure, other than an OpenCL error.
#pragma once

#include <stdexcept>

namespace clscope {

/// The device lacks what the variant needs.
struct Unsupported : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The point does not fit the device, the host or the experiment.
struct Skipped : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A work-group that the user did not ask for gave a wrong output. It is no failure, but must not win at any size.
struct Unsuited : Skipped {
    using Skipped::Skipped;
};

/// The driver did something wrong without reporting an error.
struct Mismatch : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The device's clock gave an impossible time. The visit starts again on the host's.
struct ClockFailed {};

struct Cancelled {};

} // namespace clscope
