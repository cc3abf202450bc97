// The passes beyond a preset's own: for unsteady points, for a precision, or to settle a comparison. And the budget.
#pragma once

#include "model/run.h"

#include <set>

namespace clscope {

class ExtraPasses {
public:
    /// `base` may be null.
    ExtraPasses(const Plan& plan, RunPtr base);

    bool wanted() const { return m_base || m_precision > 0; }
    double secondsSpent() const { return secondsSince(m_start); }
    /// Infinite without a budget.
    double secondsLeft() const { return m_budget - secondsSpent(); }
    /// Those of a series that has had this many passes, as all others have that are still going.
    std::vector<X> pointsWorthAnother(const Run& run, std::size_t series, int passes);
    /// How far a series has come, and what one of its passes takes.
    struct Standing {
        int passes;
        double passSeconds;
        int visits; ///< in each round of repeats
    };
    /// A curve that takes a fraction of its allowance has few points, and can afford more passes to make up for that.
    static int visitsInARound(double passSeconds, double allowance);
    /// Whether spare time is for it.
    static bool wantsRepeats(const Run& run, const Series& series, const Standing& standing);
    /// Its points whose passes disagree, or all of a loose curve's, if the spare time allows for another pass.
    std::vector<X> pointsToRepeat(const Run& run, const Series& series, const Standing& standing);
    /// How many whole passes its repeats are likely to come to.
    static double repeatsExpected(const Run& run, const Series& series, const Standing& standing);
    /// What will be left for repeats, once the preset's own passes have taken so many more seconds.
    double spareSecondsAfter(const Run& run, double seconds) const;
    /// What repeats usually add to a run whose own passes take so long.
    static double usualSecondsAfter(const Run& run, double seconds);
    /// Says what precision was reached.
    void conclude(Run& run) const;

private:
    bool isImprecise(const Point& point) const;

    RunPtr m_base;
    Runs m_history;
    double m_precision;
    double m_budget;
    Clock::time_point m_start = Clock::now();
    std::optional<double> m_spareEnd; ///< in seconds from the start
    bool m_hasTimeForCurves = false;  ///< or else only for the points that waver most
    int m_comparedAfter = 0;
    std::set<std::size_t> m_doubtful;
};

} // namespace clscope
