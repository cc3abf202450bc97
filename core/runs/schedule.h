// What to measure next, and how the engines' answers become a Run. It knows nothing of processes.
#pragma once

#include "model/protocol.h"

namespace clscope {

struct Progress {
    double fraction = 0;
    std::optional<double> secondsLeft;
    std::string activity;
    std::string experiment;
    bool firstPass = true;

    /// "Host to device · pinned, direct · 16 MiB · about 9 s left"
    std::string text() const;
};

/// Roughly how long a planned run will take.
double expectedSeconds(const Run& run);

class Schedule {
public:
    struct Step {
        Strings libraries;
        Request request;
    };

    explicit Schedule(Run run);

    Run& run() { return m_run; }
    const Run& run() const { return m_run; }
    /// Rises whenever the series changes.
    std::uint64_t revision(std::size_t series) const { return m_states[series].revision; }
    Progress progress() const;

    /// Pass by pass, and within a pass in the run's order, which alternates between devices.
    std::optional<Step> next();
    /// Takes in an answer to the last step.
    void fold(const Event& event);
    /// The engine died on the last step. `blame` is false if a point has already failed for it.
    void died(const std::string& cause, bool blame = true);

private:
    struct State {
        bool outlined = false;
        bool probed = false;
        bool over = false;
        int passes = 0;
        int deaths = 0;
        std::vector<X> todo; ///< of the pass under way
        double passSeconds = 0;
        std::uint64_t revision = 0;
        std::map<X, std::vector<event::Visit>> visits; ///< their phases and metrics
    };

    int passesOf(const Series& series) const;
    Strings librariesOf(const Series& series) const;
    double allowanceOf(const Series& series) const;
    Job jobOf(const Series& series) const;
    void visited(event::Visit visit);
    void endSeries(std::size_t index, Status status, const std::string& reason);

    Run m_run;
    std::vector<State> m_states;
    std::size_t m_current = 0;
    Clock::time_point m_stepStart;
    std::map<std::pair<Strings, std::string>, int> m_deaths; ///< by libraries and family; "" counts all families
};

/// Notes `disturbed` on each series whose longest point drifted between passes, and on the run if many did.
void noteDisturbances(Run& run);

} // namespace clscope
