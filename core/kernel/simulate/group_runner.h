// Runs work-groups a warp at a time, with each warp's lanes in step, and counts what they do.
#pragma once

#include "kernel/simulate/loop_cutter.h"
#include "kernel/simulate/requests.h"
#include "kernel/simulate/unset_values.h"

namespace oclgrind {
class KernelInvocation;
} // namespace oclgrind

namespace clscope::simulate {

class GroupRunner {
public:
    GroupRunner(const Simulation& simulation, const Code& code, const Unset& unset, Inputs& inputs,
                std::size_t dimensions);

    /// Throws CannotSimulate when the time is up.
    void run(oclgrind::KernelInvocation& launch, oclgrind::WorkGroup& group, bool isAnEnd);
    /// The interpreter's report of an access: a work-item's, or a part of a copy that the group makes.
    void touch(const Touch& touch, bool byGroup);
    /// Whether another group fits the budget, if it is like those so far.
    bool hasRoomAfter(std::size_t groups) const;
    /// Adds all that was counted. `insideWeight` is how many groups each stands for that is not at an end.
    void report(Counts& counts, double insideWeight) const;

    Errors errors;

private:
    /// When a value is ready, along the longest path to it.
    struct Depth {
        Chain chain;
        double length = 0;
    };
    struct Warp {
        std::size_t first; ///< of its work-items
        std::size_t lanes;
        LoopCutter cutter;
        std::vector<Depth> ready; ///< by step
        std::vector<std::uint8_t> loads;
        Depth floor;
        Depth lastStore; ///< no load that it might change can start before it
        Depth deepest;
    };
    /// Of the steps from one branch or barrier to the next.
    struct Executions {
        double warps = 0;
        double lanes = 0;
        double leastWarps = 0;
    };

    bool runStretch(Warp& warp);
    std::size_t runLane(Warp& warp, unsigned lane, std::size_t first);
    void deepen(Warp& warp, std::size_t place, bool isFar) const;
    void endEpoch(bool isAnEnd);
    void requireOneBarrier();
    void passBarrier();
    std::uint64_t turnsOfCutLoops() const;

    const Architecture& m_architecture;
    const Code& m_code;
    Inputs& m_inputs;
    std::uint64_t m_budget;
    Requests m_requests;
    Checks m_checks;
    UnsetValues m_unset;
    Clock::time_point m_start = Clock::now();
    std::uint64_t m_steps = 0;
    std::uint64_t m_turnsAtBarrier = 0; ///< all warps must cut a loop that has a barrier alike
    bool m_hasCut = false;
    std::array<std::vector<Executions>, 2> m_executions; ///< inside and at the ends, by first step
    std::array<Chain, 2> m_chains;
    std::array<double, 2> m_busyItems{};

    // Of the group that is running.
    oclgrind::KernelInvocation* m_launch = nullptr;
    oclgrind::WorkGroup* m_group = nullptr;
    std::vector<oclgrind::WorkItem*> m_items;
    std::vector<std::size_t> m_next; ///< by work-item: its step, or noPlace once it has ended
    std::vector<bool> m_isBusy;
    std::vector<Warp> m_warps;
    std::map<std::size_t, Executions> m_epoch;
    const oclgrind::WorkItem* m_item = nullptr;
    std::size_t m_warp = 0;
    std::size_t m_step = 0;
    std::vector<Touch> m_touches;
    std::vector<std::vector<LaneTouch>> m_warpTouches; ///< by step
};

} // namespace clscope::simulate
