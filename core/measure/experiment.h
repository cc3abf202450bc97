// What an experiment provides. Sweeping, sampling, cancelling and reporting are the RequestWorker's.
#pragma once

#include "measure/bench.h"
#include "measure/checks.h"
#include "model/protocol.h"

namespace clscope {

/// One point, ready to be sampled. Each sample runs the checks' stamps, `before`, `timed`, `after` and the checks.
struct Trial {
    double work = 1; ///< bytes, operations or repetitions in one sample
    std::vector<Check> checks;
    std::function<void()> before;
    Timed timed;
    std::function<void()> after;
    Notes notes;
    Numbers metrics;
    std::size_t samples = 0; ///< how many a visit takes, if that is not for the preset to say
    bool alwaysCold = false; ///< it measures a first use, so no sample is spent on warming up
    /// Where `timed` is the winner of a race: the same work in a shape that is the same for every driver.
    std::function<Trial()> reference;
    bool isReference = false; ///< that shape won
};

/// The point to prepare.
struct Case {
    const Job& job;
    std::uint64_t x; ///< 0 where there is no axis

    double parameter(const std::string& name) const { return job.parameters.at(name); }
    std::uint64_t count(const std::string& name) const { return static_cast<std::uint64_t>(parameter(name)); }
};

using Points = std::vector<std::uint64_t>;
using Prepare = std::function<Trial(DeviceBench&, const Case&)>;

struct Variant {
    VariantInfo info;
    Prepare prepare;
    /// Throws Unsupported. It is called before anything else.
    std::function<void(DeviceBench&)> needs;
    /// Finds out what the route really does, at a size of its own.
    std::function<Notes(DeviceBench&)> probe;
    /// In place of `prepare`, for a pass/fail check: returns what it saw, or throws Mismatch.
    std::function<std::string(DeviceBench&)> verdict;
};

struct Experiment {
    ExperimentInfo info; ///< its variants are filled in from those below
    /// Ascending. Without it, the preset's sizes. Sizes that the user names replace either.
    std::function<Points(DeviceBench&, const Job&)> points;
    /// Whether a point costs more the larger its x. Only then may the preset drop the last ones.
    bool grows = true;
    /// Points that the preset keeps whatever they cost.
    std::function<bool(const Job&, std::uint64_t x)> essential;
    double effort = 1; ///< its share of the preset's time
    std::vector<Variant> variants;
};

using Experiments = std::vector<Experiment>;

Catalogue describe(const Experiments& experiments);

} // namespace clscope
