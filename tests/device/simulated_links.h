// Runs simulated from links whose truth is known.
#pragma once

#include "experiments/catalogue.h"
#include "experiments/roles/roles.h"
#include "model/selection.h"
#include "model/sizes.h"

#include <random>

namespace clscope {

struct SimulatedLinks {
    /// Paged costs 5 µs and then 5 GB/s; pinned 20 µs and then 50 GB/s. Noise is drift between passes and between runs.
    RunPtr operator()(double slowdown = 1, double noise = 0, const std::string& name = "GPU",
                      const std::string& host = "node")
    {
        auto run = planRun({.selectors = {"transfer.h2d/paged-direct", "transfer.h2d/pinned-direct"}},
                           describe(builtInExperiments()), {{.id = "0:0", .key = name, .host = host, .name = name}});
        const auto drift = [&] { return std::exp(noise * std::normal_distribution<double>()(random)); };
        for (auto& series : run.series) {
            const double shift = slowdown * drift();
            for (const auto x : geometric(4 * KiB, 256 * MiB, 4)) {
                const auto size = static_cast<double>(x);
                const double seconds =
                    shift * (series.variant == "paged-direct" ? 5e-6 + size / 5e9 : 20e-6 + size / 50e9);
                summarise(series, series.points.emplace_back(Point{
                                      .x = x,
                                      .status = Status::Ok,
                                      .work = size,
                                      .seconds = {{seconds * drift()}, {seconds * drift()}, {seconds * drift()}}}));
            }
            settle(series);
        }
        run.status = RunStatus::Complete;
        return std::make_shared<Run>(run);
    }

    std::mt19937_64 random{1};
};

/// Its serial stream misses 3 of 4 deadlines, with frames of 4 MiB at 60 a second.
inline Run withMissedDeadlines(Run run)
{
    auto paced = planRun({.selectors = {"stream.paced/serial"}, .settings = {"read-back=no"}},
                         describe(builtInExperiments()), run.devices);
    auto& stream = paced.series.front();
    summarise(stream, stream.points.emplace_back(Point{.x = 4 * MiB,
                                                       .status = Status::Ok,
                                                       .seconds = {{1e-3, 0.02, 0.03, 0.04}},
                                                       .metrics = {{deadlineMetric, 1.0 / 60}}}));
    append(run.catalogue, paced.catalogue);
    run.series.push_back(stream);
    return run;
}

} // namespace clscope
