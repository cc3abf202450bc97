// One pass over one series: its probe, then each point that the time allows.
#pragma once

#include "measure/bench_registry.h"
#include "measure/experiment.h"

namespace clscope {

using Emit = std::function<void(const Event&)>;

class SeriesPass {
public:
    SeriesPass(BenchRegistry& benches, const Experiments& experiments, const Job& job, Emit emit);

    /// Emits Outlined, or a Verdict on why the series cannot run.
    void outline();
    /// Emits Visit or Dropped for each point in order, until a Verdict ends the series. Throws Cancelled.
    void sweep(const request::Sweep& request);
    bool contextLost() const { return m_contextLost; }

private:
    /// Runs the work as one trial, and turns whatever goes wrong into a status and a reason.
    event::Verdict attempt(const std::function<void(DeviceBench&)>& work);
    event::Visit visit(X x, double allowanceSeconds, bool firstPass);
    event::Visit measure(DeviceBench& bench, X x, double allowanceSeconds, bool firstPass);

    BenchRegistry& m_benches;
    const Experiments& m_experiments;
    Job m_job;
    Emit m_emit;
    const Experiment* m_experiment = nullptr;
    const Variant* m_variant = nullptr;
    bool m_contextLost = false;
    bool m_buildFailed = false;
};

} // namespace clscope
