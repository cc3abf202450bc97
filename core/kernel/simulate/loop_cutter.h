// Bounds the time of a long, counted loop: a few of its turns are run, and stand for all that are left.
#pragma once

#include "kernel/simulate/code.h"

#include <span>

namespace oclgrind {
class WorkItem;
} // namespace oclgrind

namespace clscope::simulate {

/// One warp's.
class LoopCutter {
public:
    explicit LoopCutter(const Code& code) : m_code(&code), m_loops(code.loops.size()) {}

    void enter(std::size_t loop) { m_loops[loop] = {.outerWeight = m_weight}; }
    /// Before a lane takes the branch that may leave the loop. May make it do so.
    void watch(const Step& branch, const oclgrind::WorkItem& item, unsigned lane);
    /// After the warp's lanes have taken it. `turns` is how many stand for the rest; 0 for no cutting. True if it cuts.
    bool turn(const Step& branch, std::span<const unsigned> lanes, std::uint64_t turns);
    /// How many times what the warp does now counts.
    double weight() const { return m_weight; }

private:
    struct Progress {
        double distance = 0; ///< between the two numbers that the branch compares
        double stride = 0;
        double lastStride = 0;
    };
    struct State {
        double outerWeight = 1;
        std::uint64_t turn = 0;
        std::uint64_t lastTurn = 0; ///< 0 unless it is being cut
        std::array<Progress, 64> lanes{};
    };

    const Code* m_code;
    std::vector<State> m_loops;
    double m_weight = 1;
};

} // namespace clscope::simulate
