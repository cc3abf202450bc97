// Curves for the made-up card.
#pragma once

#include "device/simulated_links.h"

namespace clscope::trace {

/// Paged uploads take 5 µs and then 5 GB/s, pinned ones 20 µs and then 50 GB/s. Events cost nothing.
inline RunPtr madeUpCurves(double overlappedRate = 2000, double eventSeconds = 0, double profilingSeconds = 0)
{
    auto run = *SimulatedLinks()();
    const auto add = [&](const char* experiment, const char* variant, const char* unit, Point point) {
        point.status = Status::Ok;
        run.series.push_back({.experiment = experiment,
                              .variant = variant,
                              .devices = {"0:0"},
                              .unit = unit,
                              .status = Status::Ok,
                              .points = {point}});
    };
    add("kernel.launch", "round-trip", "µs", {.value = 12});
    add("kernel.launch", "back-to-back", "µs", {.value = 2});
    add("kernel.launch", "queued-to-start", "µs",
        {.value = 2,
         .metrics = {{emptyEventMetric, eventSeconds},
                     {eventCostMetric, eventSeconds},
                     {kernelGapMetric, 0},
                     {profilingCostMetric, profilingSeconds},
                     {"host_seconds", 12e-6 + eventSeconds}}});
    add("transfer.setup", "device-buffer", "ms", {.x = 16 * MiB, .value = 0.05});
    add("stream.throughput", "serial", "frames/s", {.x = MiB, .value = 1000});
    add("stream.throughput", "double-buffered", "frames/s", {.x = MiB, .value = overlappedRate});
    return std::make_shared<Run>(run);
}

} // namespace clscope::trace
