// A search among too many configurations to try all, on one device. It adds a series to the run for each that it tries.
#pragma once

#include "kernel/tuning/explorer.h"
#include "model/run.h"

namespace clscope {

class Search {
public:
    static std::vector<Search> of(const Run& run);

    bool isOver() const { return m_isOver; }
    /// Each has one pass, and then waits until the search is over.
    bool concerns(std::size_t series) const { return contains(m_rivals, series); }
    /// Call it when all that it concerns have had their pass. Adds a series, or else ends the search and marks the
    /// losers.
    void advance(Run& run);
    /// Where the configurations are compared; none until one has worked.
    X size() const { return m_size; }
    /// At most.
    double secondsLeft() const { return m_isOver ? 0 : std::max(0.0, m_allowed - m_spent); }
    void noteSeconds(double seconds) { m_spent += seconds; }

private:
    void chooseSize(const Run& run, const Series& series);
    void add(Run& run, const Configuration& configuration);
    void conclude(Run& run, const std::string& reason);

    std::size_t m_kernel = 0;
    std::unique_ptr<Explorer> m_explorer;
    std::vector<std::size_t> m_rivals;
    std::size_t m_recorded = 0;
    X m_size;
    double m_group = 0; ///< of the first output
    double m_allowed = 0;
    double m_spent = 0;
    bool m_isOver = false;
};

} // namespace clscope
