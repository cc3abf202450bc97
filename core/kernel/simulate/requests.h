// Counts what a warp's accesses cost together: sectors, cache lines, passes through the banks, and what is new.
#pragma once

#include "kernel/simulate/code.h"
#include "kernel/simulate/inputs.h"

#include <span>

namespace clscope::simulate {

struct LaneTouch {
    unsigned lane;
    Touch touch;
};

class Requests {
public:
    Requests(const Architecture& architecture, const Code& code, const Inputs& inputs);

    void beginGroup();
    /// What a warp touched in one step, lane by lane. True if some of it was new to the group.
    bool take(std::size_t step, std::size_t warp, std::span<const LaneTouch> touches, double weight);
    /// Moves the group's counts to those of the launch's two ends, or of its inside.
    void endGroup(bool isAnEnd);
    /// `packing` is by step: the share of its warps that would be left if their busy lanes were packed.
    std::vector<Access> total(double insideWeight, const std::vector<double>& packing) const;

private:
    /// One step's accesses to one buffer.
    struct Site {
        std::size_t step;
        std::size_t buffer;
        std::size_t ofLine; ///< the first site with its line, buffer and kind
        Access group;
        Access ends;
        Access inside;
        double worst = 0;
        std::vector<std::size_t> lastAddresses;          ///< by work-item
        std::unordered_map<std::size_t, double> atomics; ///< passes by line, of this group
        std::unordered_map<std::size_t, double> earlierAtomics;
        double meetings = 0;
        double pairs = 0;
    };

    Site& siteOf(std::size_t step, const Touch& touch);
    bool request(Site& site, std::size_t warp, double weight);
    double countDistinct(Bytes unit) const;
    double bankPasses(bool isAtomic) const;
    double atomicPasses(Site& site, double weight) const;
    bool countNew(Access& counts, double weight);
    bool isJump(std::size_t line, bool writes);
    void keepIfWorst(Site& site, double badness) const;

    const Architecture& m_architecture;
    const Code& m_code;
    const Inputs& m_inputs;
    std::vector<Site> m_sites;
    std::vector<std::vector<std::size_t>> m_sitesOfSteps;
    std::vector<LaneTouch> m_request;  ///< by lane
    std::vector<std::size_t> m_sorted; ///< its addresses
    /// The bytes that the group has read and written, a bit for each, by burst.
    std::array<std::unordered_map<std::size_t, std::uint64_t>, 2> m_touched;
    /// A CPU's first cache, newest first: the lines that were used, and those that must be written back.
    std::array<std::vector<std::array<std::size_t, 8>>, 2> m_caches;
};

} // namespace clscope::simulate
