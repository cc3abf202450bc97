// What edits save, with the range that the trace leaves open.
#pragma once

#include "trace/replay/replay.h"

#include <future>

namespace clscope::trace {

class Savings {
public:
    /// `replayed` is the duration that the unedited replay gives, with its threads' turns kept.
    Savings(const Graph& graph, const Span& span, std::shared_future<double> replayed);

    /// The span's length as the unedited replay gives it.
    double replayedSeconds() const;
    /// The span's length without the recorder's cost.
    double untracedSeconds() const;
    double expected(const std::vector<const Edit*>& edits) const;
    /// Takes several more replays.
    Amount withRange(const std::vector<const Edit*>& edits, double expected);

private:
    double bounded(double saving) const;
    double couplingBase(Stall::Certainty coupling);

    const Graph& m_graph;
    Scenario m_usual;
    std::shared_future<double> m_replayed;
    double m_base;
    std::map<Stall::Certainty, double> m_couplingBases;
    std::vector<float> m_steadyLengths; ///< by work; 0 unless it runs on a CPU
};

} // namespace clscope::trace
