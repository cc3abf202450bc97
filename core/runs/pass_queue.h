// The passes that a run still needs: which comes next, and what its answers do to the Run. It knows no processes.
#pragma once

#include "kernel/tuning/counting.h"
#include "kernel/tuning/heats.h"
#include "kernel/tuning/search.h"
#include "model/protocol.h"
#include "runs/engine_death.h"
#include "runs/extra_passes.h"
#include "runs/time_left.h"

namespace clscope {

struct Progress {
    double fraction = 0; ///< of the time
    std::optional<double> secondsLeft;
    std::string activity;
    std::string experiment;
    bool firstPass = true;
    bool atMost = false; ///< the time left is a budget's, and the run may end sooner

    /// "Host to device · pinned, direct · 16 MiB · about 9 s left"
    std::string text() const;
};

/// Roughly how long a planned run will take.
double expectedSeconds(const Run& run);

class PassQueue {
public:
    struct Step {
        Strings libraries;
        Request request;
        std::optional<explain::Simulation> simulation; ///< if there is one, no engine is asked
    };

    /// With a `base`, further passes go to the curves that a comparison with it leaves unclear.
    explicit PassQueue(Run run, RunPtr base = {});

    Run& run() { return m_run; }
    const Run& run() const { return m_run; }
    /// Rises whenever the series changes.
    std::uint64_t revision(std::size_t series) const { return m_states[series].revision; }
    Progress progress() const;
    /// For the passes that the preset asks for.
    double secondsExpected() const;

    /// Pass by pass. Within a pass, a few curves go early; otherwise it keeps the run's order, which alternates
    /// devices.
    std::optional<Step> next();
    /// Takes in an answer to the last step.
    void fold(const Event& event);
    void fold(const explain::Counts& counts);
    /// There will be no more steps.
    void conclude();
    /// The engine died on the last step. What keeps killing engines is given up.
    void died(const EngineDeath& death);

private:
    struct State {
        bool outlined = false;
        bool probed = false;
        bool over = false;
        int passes = 0;
        int heats = 0;          ///< that it has run in or sat out, before its passes
        bool justRaced = false; ///< so the points of its heats have had their first pass
        int deaths = 0;
        std::vector<X> todo;    ///< of the pass under way
        int lag = 0;            ///< the passes that others have before its first
        int turn = 0;           ///< within a pass
        std::size_t rivals = 1; ///< itself among them
        double allowance = 0;
        double passSeconds = 0;
        double oneOffSeconds = 0;
        double leastSeconds = 0; ///< that another pass can take, by the first one's points
        int visitsInARound = 1;  ///< of repeats
        int timedPasses = 0;
        double spent = 0; ///< on the pass under way
        std::uint64_t revision = 0;
        std::map<X, std::vector<event::Visit>> visits; ///< their phases and metrics

        ExtraPasses::Standing standing() const { return {passes, passSeconds, visitsInARound}; }
    };

    void addState();
    int passesOf(const Series& series) const;
    /// When its next pass is due, in passes of the run.
    double dueOf(const State& state) const;
    Strings librariesOf(const Series& series) const;
    double allowanceOf(const Series& series) const;
    Job jobOf(const Series& series) const;
    /// The series of the last step, about to be changed.
    Series& changeCurrent();
    void takeOutline(const event::Outlined& outlined);
    void takeVerdict(const event::Verdict& verdict);
    void takeVisit(const event::Visit& visit);
    void takeDone(const event::Done& done);
    CurveTime timeOf(std::size_t index) const;
    void takeDrop(const event::Dropped& dropped);
    /// Takes a point off the pass under way, and ends the pass with its last one.
    void strikeOff(X x);
    void failStep(const std::string& reason);
    bool isHopeless(std::size_t index);
    void endSeries(std::size_t index, Status status, const std::string& reason);

    // These are for the user's own kernels.
    /// What must be known before any series goes on.
    std::optional<Step> nextCounting();
    void takeSignatures(const std::vector<KernelSignature>& kernels);
    void settleKernels(bool isTheEnd = false);
    void advanceSearches();
    /// The one under way that the series is part of; or null.
    Search* searchOf(std::size_t index);
    /// Those that the series is waiting for or running in; or null.
    const Heats* heatsOf(std::size_t index) const;
    Heats* heatsOf(std::size_t index);
    /// Moves the current series on by one heat, in which it has a size to visit or else sits out.
    void enterHeat(Heats& heats);
    void leaveHeats(std::size_t index, const Heats& heats);
    /// None once the series has had all that it is worth, or that there is time for.
    std::vector<X> nextPass();

    Run m_run;
    ExtraPasses m_extra;
    std::vector<Heats> m_heats;
    std::vector<Search> m_searches;
    std::vector<Counting> m_countings;     ///< for each kernel
    std::optional<std::size_t> m_counting; ///< the one that the last step was for
    std::vector<KernelSignature> m_inspected;
    std::vector<State> m_states;
    std::size_t m_current = 0;
    Clock::time_point m_stepStart = Clock::now();
    std::map<Strings, int> m_driverDeaths;                         ///< by libraries
    std::map<std::pair<Strings, std::string>, int> m_familyDeaths; ///< by libraries and family
};

} // namespace clscope
