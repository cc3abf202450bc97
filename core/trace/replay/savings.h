// What edits save, with the range that the trace leaves open.
#pragma once

#include "trace/replay/replay.h"

#include <future>

namespace clscope::trace {

class Savings {
public:
    using Seconds = std::shared_future<double>;

    /// `replayed` is the duration that the unedited replay gives, with its threads' turns kept.
    Savings(const Graph& graph, const Span& span, Seconds replayed);
    Savings(const Savings&) = delete;
    Savings& operator=(const Savings&) = delete;

    /// The span's length as the unedited replay gives it.
    double replayedSeconds() const;
    /// The span's length without the recorder's cost.
    double untracedSeconds() const;
    double expected(const std::vector<const Edit*>& edits) const;
    /// Takes several more replays. `known` is the expected saving, if that has been replayed already.
    Amount withRange(const std::vector<const Edit*>& edits, std::optional<double> known = {}) const;

private:
    /// The program without the edits and with them, under other assumptions than the usual ones.
    struct Alternative {
        Seconds before;
        Seconds after;
    };

    /// The first thread that asks for it runs the replay.
    Seconds onDemand(const Scenario& scenario, const std::vector<const Edit*>& edits = {}) const;
    /// `steadied` is where a CPU's commands may run at their best.
    std::vector<Alternative> alternativesFor(const std::vector<const Edit*>& edits,
                                             const std::optional<Span>& steadied) const;
    double bounded(double saving) const;

    const Graph& m_graph;
    Scenario m_usual;
    Seconds m_replayed;
    Seconds m_base;
    std::map<Stall::Certainty, Seconds> m_couplingBases; ///< if any gap may or may not have been a wait
    std::vector<float> m_steadyLengths;                  ///< by work; 0 unless it runs on a CPU
};

} // namespace clscope::trace
