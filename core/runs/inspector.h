// Builds a user's kernel in an engine of its own, and finds out what it declares. None of its code is run.
#pragma once

#include "runs/engine.h"

#include <optional>

namespace clscope {

struct Inspection {
    std::vector<KernelSignature> kernels;
    std::string problem; ///< with the build log, if that is what failed
};

class Inspector {
public:
    /// Uses the plan's host and timeout. `finished` is called once, from the event loop. Throws InputError.
    Inspector(const Plan& plan, const Device& device, KernelSetup setup,
              std::function<void(const Inspection&)> finished);

private:
    void finish();

    std::function<void(const Inspection&)> m_finished;
    Inspection m_inspection;
    int m_unanswered = 2;
    std::optional<Engine> m_engine;
};

} // namespace clscope
