// One pass over one series: its probe, then each point that the time allows.
#pragma once

#include "measure/experiment.h"
#include "measure/lab.h"

namespace clscope {

using Emit = std::function<void(const Event&)>;

class Sweeper {
public:
    Sweeper(Lab& lab, const Experiments& experiments, const Job& job, Emit emit);

    /// Emits Outlined, or a Verdict on why the series cannot run.
    void outline();
    /// Emits Visit or Dropped for each point in order, until a Verdict ends the series. Throws Cancelled.
    void sweep(const request::Sweep& request);
    bool contextLost() const { return m_contextLost; }

private:
    /// Runs the work as one trial, and turns whatever goes wrong into a status and a reason.
    event::Verdict attempt(const std::function<void(Bench&)>& work);
    event::Visit visit(X x, double allowanceSeconds, bool firstPass);
    event::Visit measure(Bench& bench, X x, double allowanceSeconds, bool firstPass);

    Lab& m_lab;
    const Experiments& m_experiments;
    Job m_job;
    Emit m_emit;
    const Experiment* m_experiment = nullptr;
    const Variant* m_variant = nullptr;
    bool m_contextLost = false;
    bool m_buildFailed = false;
};

} // namespace clscope
