// Explains a kernel: builds it, times it on the device, simulates it here, and measures the rates that are lacking.
#pragma once

#include "kernel/explain/explanation.h"
#include "runs/discovery.h"
#include "runs/earlier_runs.h"
#include "runs/run_executor.h"
#include "runs/simulator.h"

namespace clscope {

struct ExplainRequest {
    KernelSetup setup;
    Plan plan; ///< its host, drivers, timeout and sizes
    Inventory inventory;
    Device device; ///< builds the kernel; and runs it, unless one of the next two is given
    std::string vendor;
    std::optional<explain::Rates::Source> results;
    RunPtr example; ///< a GPU's run, for what nothing else has measured
    /// The configuration and size to explain, if the set-up still has it. Its output is checked.
    std::optional<Best> best;
    bool wasEdited = false; ///< since that was measured. Rates are then measured only if there are no peaks at all.
    std::optional<explain::Subject> beforeEdit; ///< its last explanation, of the same launch on the same device
};

/// Oclgrind's own driver, which can build a kernel where no other is installed; or nothing.
Strings simulatorsDrivers();

class Explainer {
public:
    /// One of the handlers is called once, from the event loop, and may destroy this. Throws InputError.
    explicit Explainer(ExplainRequest request);

    /// What it is doing now.
    const std::string& activity() const { return m_activity; }

    std::function<void(const explain::Explanation&)> onExplained;
    /// The set-up is wrong, or does not build.
    std::function<void(const std::string&)> onRefused;

private:
    bool runsOnTheDevice() const { return m_request.vendor.empty() && !m_request.results; }
    void chooseTarget();
    void handle(const Event& event);
    void built();
    void fit();
    void outline();
    void timeNextSize();
    void timed(const event::Visit& visit);
    void simulate();
    void measureRates();
    void finish();
    void refuse(const std::string& problem);
    Job job() const;

    ExplainRequest m_request;
    explain::Subject m_subject;
    explain::Simulation m_simulation;
    explain::Rates m_rates;
    std::string m_activity = "Building the kernel";
    std::vector<KernelSignature> m_kernels;
    std::vector<X> m_sizes; ///< left to try, the largest last
    Strings m_notes;
    std::string m_problem;
    std::function<void()> m_next; ///< once the engine has answered
    std::optional<Engine> m_engine;
    std::unique_ptr<Simulator> m_simulator;
    std::optional<RunExecutor> m_executor;
    QObject m_context;
};

} // namespace clscope
