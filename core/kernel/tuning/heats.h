// Which of a kernel's many configurations reach the full size. They race at a small one, and the fastest go on.
#pragma once

#include "model/run.h"

namespace clscope {

/// For one kernel on one device. First a few scouts find the largest size at which there is time for all. All run
/// there. The better ones may run once more at a larger size. Then as many as there is time for go to the final,
/// and where those prove wrong there, the next in line.
class Heats {
public:
    /// By the places of their series. None for a kernel with few configurations, which all get every size.
    static std::vector<Heats> of(const Run& run);

    bool concerns(std::size_t series) const { return contains(m_rivals, series); }
    bool areOver() const { return m_stage == Stage::Over; }
    /// Asked once for each series and heat, heat after heat. The size to visit, or none to sit this heat out.
    /// When the heats come to their end, this leaves each series with just the points that it is still to measure.
    X sizeFor(Run& run, std::size_t series, int heat);
    /// What a further pass over the point would take.
    void noteCost(std::size_t series, X x, double seconds);

    std::size_t finalists() const { return m_finalists.size(); }
    /// What a further pass over the final would take.
    double passSecondsOf(std::size_t series) const;

    /// A series has been outlined, or has had a visit.
    void noteStep(std::size_t series, double seconds);
    /// Roughly, with the final; or 0 once they are over.
    double secondsLeft() const;

private:
    enum class Stage { Outlining, Scouting, Everyone, Semifinal, Final, Over };
    struct Entrant {
        std::size_t series;
        double seconds; ///< of a first visit at the present size
    };
    using Entrants = std::vector<Entrant>;

    void beginNextHeat(Run& run);
    void outline(const Run& run);
    void afterScouting(Run& run);
    void afterRace(Run& run);
    void afterFinal(Run& run);
    /// Those of the last heat that can still win, the most promising first. Returns how many could not be timed.
    std::size_t rank(const Run& run, Entrants& entrants) const;
    /// How many times as much a visit to that size costs as one to the present size.
    double growthTo(const Run& run, std::size_t size) const;
    std::size_t affordable(const Run& run, const Entrants& entrants, std::size_t size) const;
    void promote(const Run& run, const Entrants& entrants, std::size_t least, std::size_t size);
    void conclude(Run& run);

    std::vector<std::size_t> m_rivals;
    double m_secondsEach = 0; ///< for a heat, and for the final's first pass
    bool m_sizesAreNamed = false;
    bool m_wantsCurves = false; ///< the smaller sizes are not only there for the heats

    Stage m_stage = Stage::Outlining;
    int m_heat = 0;
    std::vector<X> m_sizes;
    std::size_t m_size = 0; ///< the present one's place
    std::size_t m_entrySize = 0;
    std::size_t m_scoutsTimed = 0; ///< in the last heat
    std::vector<std::size_t> m_running;
    std::vector<std::size_t> m_finalists;
    std::vector<std::size_t> m_reserves;  ///< those that are out for now, the best first
    std::map<std::size_t, X> m_lastSizes; ///< of theirs
    std::map<std::pair<std::size_t, X>, double> m_costs;
    std::map<std::size_t, int> m_steps;  ///< by series
    std::array<Samples, 2> m_firstSteps; ///< the seconds of outlines, and of first visits
};

} // namespace clscope
