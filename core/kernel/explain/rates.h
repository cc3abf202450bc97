// How fast a device does each thing that a kernel is counted in, looked up in its measured curves.
#pragma once

#include "model/run.h"

#include <set>

namespace clscope::explain {

class Rates {
public:
    struct Source {
        RunPtr run;
        std::string deviceId;
    };

    /// What no source has measured is taken from `example`, a GPU's run, in proportion to the peaks that both have.
    explicit Rates(RunPtr example);
    /// Those added earlier are preferred.
    void add(Source source) { m_sources.push_back(std::move(source)); }

    // All are for the whole device, a second.
    /// Bytes, from a working set of this size. The curve is "read", "write" or "copy".
    double memory(const char* curve, Bytes size);
    /// Accesses that each have a cache line of their own. The curve is "load", "store" or "atomic".
    double scattered(const char* curve, Bytes size);
    /// Multiply-adds in this type; or the instructions of code that is not vectorised.
    double peak(const std::string& type, bool scalar = false);
    /// Calls of a function, by its curve.
    double function(const std::string& curve);
    double localBytes();
    double pixels();
    double groupsStarted();
    /// Seconds.
    double latency(Bytes size);
    double emptyKernel();

    /// Without both of its peaks, no time can be worked out, and the example's only serve to rank.
    bool hasPeaks() const;
    /// The experiments that were asked about, and taken from the example.
    const std::set<std::string>& estimated() const { return m_estimated; }
    /// Measures what was asked for and lacking; nothing if nothing was. The device is left to the caller.
    std::optional<Plan> planForLacking() const;
    /// The device's roofline, if a source has one.
    RunPtr runWith(const char* role) const;

private:
    struct Wanted {
        std::string experiment;
        std::string variant;
        std::function<std::optional<double>(const Series&)> read;
        bool followsMemory = false; ///< rather than arithmetic
        Bytes size = 0;             ///< where any size can be measured
    };

    static const Series* find(const Source& source, const Wanted& wanted);
    std::optional<double> measured(const Wanted& wanted, bool nearly) const;
    double of(const Wanted& wanted);
    static Wanted peakOf(bool memory);

    Source m_example;
    std::vector<Source> m_sources;
    std::set<std::string> m_lacking;
    std::set<Bytes> m_lackingSizes;
    std::set<std::string> m_estimated;
};

/// Whether any of the experiments gives a rate.
bool hasRates(const Catalogue& catalogue);

} // namespace clscope::explain
