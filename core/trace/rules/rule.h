// What a rule is given, and what several rules need.
#pragma once

#include "model/formatted.h"
#include "trace/read/steps.h"
#include "trace/rules/findings.h"

#include <cmath>
#include <map>
#include <span>
#include <utility>

namespace clscope::trace {

using Findings = std::vector<Finding>;
using SiteOnDevice = std::uint64_t;

struct Instances;

struct Facts {
    const Trace& trace;
    const Summary& summary;
    Pricing& pricing;
    Waits waits;
    double activeSeconds; ///< from the first command to the last, less builds

    Index indexOf(const Call& call) const { return static_cast<Index>(&call - trace.calls.data()); }
    bool covers(Index call) const;
    std::span<const Call> calls() const;
    /// A line of the program on the device of a command, for the same line may feed several.
    SiteOnDevice placeOf(const Call& line, const Call& enqueues) const;
    SiteOnDevice placeOf(const Call& enqueues) const { return placeOf(enqueues, enqueues); }
    /// With the call's name, where there is no line to tell it by.
    std::string where(Index call) const;
    double secondsOf(Index call) const { return inSeconds(trace.calls[call].span().length()); }
    double costOf(const Step& step) { return inSeconds(waits.costOf(step)); }
    /// Those of the device that a call's command ran on.
    Prices& pricesAt(Index call);
    const TracedDevice& deviceAt(Index call) const
    {
        return trace.deviceOf(trace.commands[trace.calls[call].command()]);
    }
    /// What transfers cost when they are not traced. On NVIDIA a profiling queue doubles a small one.
    Amount untracedCostOf(const Instances& transfers);
    /// Whether this many seconds are worth a programmer's attention.
    bool matters(double seconds) const;
};

/// The instances of a habit at one place.
struct Instances {
    Index call = none; ///< one of about the mean cost; not the first, unless it is the only one
    std::uint64_t count = 0;
    double seconds = 0;
    Bytes bytes = 0;
    double costOfCall = 0;

    void add(Index instance, double cost, Bytes size = 0)
    {
        seconds += cost;
        bytes += size;
        const double mean = seconds / static_cast<double>(++count);
        if (count <= 2 || std::abs(cost - mean) < std::abs(costOfCall - mean)) {
            call = instance;
            costOfCall = cost;
        }
    }

    /// "300 uploads of 3 MiB"
    std::string described(std::string_view noun) const;
    std::string each() const { return formatSeconds(seconds / static_cast<double>(count)); }
    Finding finding(std::string text, std::optional<Amount> saving, const char* fix, const char* snippet) const;
};

bool crossesTheLink(const Work& work);
/// "12,345"
std::string countText(std::uint64_t count);
/// "12,345 launches"
std::string many(std::uint64_t count, std::string_view noun);

} // namespace clscope::trace
