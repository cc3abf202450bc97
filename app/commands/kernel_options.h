// The options that set up a user's own kernel, and the inspection that completes them.
#pragma once

#include "commands/command.h"

namespace clscope {

struct KernelOptions {
    void addTo(CLI::App& parser);
    /// The file's set-up, with the options given over it. Throws InputError.
    KernelSetup open() const;

    std::string file;
    KernelSetup given{.tolerance = -1};
    std::string saveAs;
    bool list = false;
};

/// Builds the kernel on the device, and fills in its defaults. Throws InputError, with the build log if that fails.
KernelSetup inspected(const KernelSetup& setup, const Plan& plan, const Device& device);

/// Each kernel of the file, with its limits and its arguments' settings. Throws InputError.
std::string kernelListing(const KernelSetup& setup, const Plan& plan, const Device& device);

} // namespace clscope
