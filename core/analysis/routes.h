// What a curve says about its route: fixed cost, peak, the time at any size, and who wins where.
#pragma once

#include "analysis/figure.h"

namespace clscope {

struct RouteFit {
    std::optional<double> fixedSeconds; ///< only if a size was small enough for its time to be mostly that
    double peak = 0;
    std::optional<Bytes> halfPeakSize; ///< only if the curve starts below half its peak
};

/// For a rate over sizes. Nothing with under three measured points.
std::optional<RouteFit> fitRoute(const Series& series);

struct Expectation {
    double seconds = 0; ///< for one transfer, job or frame
    std::optional<Interval> interval;
    bool measured = false; ///< or else interpolated between two sizes
};

/// Nothing outside the measured sizes, or next to a point that failed.
std::optional<Expectation> expectAt(const Series& series, Bytes size);
/// Within 3%, or with intervals that each reach the other's figure.
bool tied(const Expectation& a, const Expectation& b);

struct Lead {
    std::uint64_t from;
    std::uint64_t to;
    std::vector<const Series*> winners; ///< several are a tie
    std::size_t sizes = 1;
    std::size_t ties = 0; ///< at how many of those sizes there was no sole winner
};

/// Whether its curves are told by who leads where, and not by their headlines.
bool isARace(const ExperimentInfo& experiment);
/// Its figures can be trusted, and are of data that moved, so it may be named as the best.
bool isContender(const Series& series);
std::vector<const Series*> contendersAmong(std::vector<const Series*> series);
/// Over the sizes at which at least two of the series were measured.
std::vector<Lead> leadsAmong(const std::vector<const Series*>& series);

struct CacheLevel {
    Bytes upTo;
    double nanoseconds;
    bool isMemory;
    Interval seen = {}; ///< of its points
};

/// The plateaus of a latency curve.
std::vector<CacheLevel> cacheLevels(const Series& latency);
/// One way, in GB/s, after line coding. Nothing if the system does not tell the link.
std::optional<double> linkLimit(const Device& device, bool atMost = false);

} // namespace clscope
