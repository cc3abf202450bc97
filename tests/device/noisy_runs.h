// A real run, with seeded noise.
#pragma once

#include "model/results_format.h"
#include "model/selection.h"
#include "system/files.h"

#include <cmath>
#include <random>

namespace clscope {

struct NoisyRuns {
    struct Noise {
        double passes = 0;
        double curves = 0;  ///< moves each curve as a whole
        double run = 0;     ///< moves everything
        bool isAll = false; ///< the real run's own noise between passes is taken out
    };

    static constexpr const char* steadyCurve = "transfer.h2d/pinned-direct";

    static RunPtr withMetric(const RunPtr& given, const char* name, double value)
    {
        auto run = *given;
        for (auto& series : run.series)
            for (auto& point : series.points)
                point.metrics[name] = value;
        return std::make_shared<Run>(run);
    }

    double drawn(double spread) { return std::exp(spread * std::normal_distribution<double>()(random)); }

    /// Cut down to a quick run's three passes and every other size.
    RunPtr noisy(const Noise& noise, double slowdown = 1, const std::string& slowed = "transfer.",
                 const std::string& kept = "")
    {
        auto run = real;
        std::erase_if(run.series, [&](const Series& series) { return !selectorOf(series).starts_with(kept); });
        const double drift = drawn(noise.run);
        for (auto& series : run.series) {
            const double shift = drift * drawn(noise.curves) * (selectorOf(series).starts_with(slowed) ? slowdown : 1);
            std::erase_if(series.points, [odd = true](const Point&) mutable { return odd = !odd; });
            for (auto& point : series.points) {
                point.seconds.resize(std::min<std::size_t>(3, point.seconds.size()));
                if (noise.isAll && !point.seconds.empty())
                    std::ranges::fill(point.seconds, Samples(point.seconds.front()));
                for (auto& pass : point.seconds)
                    pass = {median(pass) * shift * drawn(noise.passes)};
                summarise(series, point);
            }
        }
        return std::make_shared<Run>(run);
    }

    std::mt19937_64 random{1};
    const Run real = parseResults(readFile(SOURCE_DIR "/resources/example-gpu.json", GiB));
};

} // namespace clscope
