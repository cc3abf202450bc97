// Guesses the cost of what has not been tried from what has: a Gaussian process over points of the unit cube.
#pragma once

#include "model/statistics.h"

namespace clscope {

class Surrogate {
public:
    /// `weights` say how much a step along each axis matters. Those of the last surrogate are improved in place.
    Surrogate(std::vector<Samples> places, Samples costs, Samples& weights);

    /// By how much a place is expected to undercut the lowest cost so far.
    double expectedGain(const Samples& place) const;

private:
    double likeness(const Samples& a, const Samples& b) const;
    /// Returns the logarithm of the costs' likelihood.
    double fit();
    Samples solved(Samples column) const;

    std::vector<Samples> m_places;
    Samples m_costs; ///< with a mean of 0 and a variance of 1
    Samples& m_weights;
    std::vector<Samples> m_factor; ///< Cholesky's, of the covariance
    Samples m_solvedCosts;
};

} // namespace clscope
