// Chooses which of a great many configurations to try next, from the times of those that were.
#pragma once

#include "kernel/setup/space.h"
#include "model/statistics.h"

#include <random>
#include <set>

namespace clscope {

class Explorer {
public:
    explicit Explorer(KernelSetup setup, std::uint64_t seed = 0);
    Explorer(const Explorer&) = delete;
    Explorer& operator=(const Explorer&) = delete;

    /// With no time if it failed.
    void record(const std::string& name, std::optional<double> seconds);
    /// Nothing once no untried one can be found.
    std::optional<Configuration> next();

    std::size_t tried() const { return m_tried.size(); }
    /// How many have been tried since the last that was clearly the fastest yet.
    std::size_t sinceAGain() const { return m_sinceAGain; }

private:
    struct Candidate {
        Configuration configuration;
        Space::Combination combination;
        Samples place;
        double seconds = 0; ///< infinite for a failure
    };

    void offer(const Space::Combination& combination);
    void widen();
    Samples placeOf(const Space::Combination& combination, const Extent& group) const;

    KernelSetup m_setup;
    Space m_space{m_setup};
    std::mt19937_64 m_random;
    std::set<Space::Combination> m_offered;
    std::vector<Candidate> m_untried;
    std::vector<Candidate> m_tried; ///< the fastest first
    Samples m_weights;
    std::size_t m_sinceAGain = 0;
};

} // namespace clscope
