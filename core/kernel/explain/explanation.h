// Why a kernel takes the time that it does: its bound, its lines' shares, and its causes in the order of their gain.
#pragma once

#include "analysis/document.h"
#include "kernel/explain/costs.h"
#include "kernel/explain/source_lines.h"

namespace clscope::explain {

/// What is explained, and for which device.
struct Subject {
    KernelSetup setup;
    std::string device;
    Architecture architecture;
    double units = 1;
    std::optional<double> seconds; ///< measured there
    Samples samples;
    std::optional<double> outputHash;
    std::string timingProblem;
    Resources resources;
    Counts counts;
    std::string refitted;          ///< how guesses were changed so that the kernel can run; empty if none was
    std::vector<Paragraph> change; ///< since an edit
};

struct Finding {
    Cause cause;
    unsigned line = 0; ///< the costliest
    std::vector<unsigned> otherLines;
    std::string title;
    std::string text;
    std::string fix;
    std::optional<double> speedup; ///< nothing without rates
    bool isMasked = false;         ///< it gains that only once those before it are fixed
    bool minor = false;
    std::optional<Access> access; ///< whose lanes show it
};

struct Roofline {
    double intensity; ///< operations for each byte of memory
    double flops;     ///< a second
    double roof;
};

struct Explanation {
    Subject subject;
    std::vector<SourceLine> source;
    std::optional<double> modelSeconds;
    std::string bound = "unknown"; ///< as the JSON names it
    std::string verdict;
    std::vector<std::pair<Limit, double>> limits; ///< seconds, the largest first
    std::map<unsigned, double> shares;            ///< of the time, by line
    std::vector<Finding> findings;
    double memoryBytes = 0;
    Occupancy occupancy;
    std::optional<Roofline> roofline;
    RunPtr rooflineRun;
    Strings notes;

    const SourceLine& lineAt(unsigned line) const { return source[line < source.size() ? line : 0]; }
    std::string textOf(const KernelError& error) const;
};

/// The rates then know what they lack.
Explanation explain(Subject subject, Rates& rates);

const char* codeOf(Cause cause);
const char* codeOf(Limit limit);
/// "the memory's rate"
const char* titleOf(Limit limit);
/// Fills in a finding's words from the cost that it gains most on.
void describe(Finding& finding, const Cost& cost, const Explanation& explanation);

/// Sums over the lines, or over one.
struct Totals {
    explicit Totals(const Counts& counts, std::optional<unsigned> line = {});

    double bytesRead = 0; ///< that work-items ask for, of global memory and images
    double bytesWritten = 0;
    Numbers operations; ///< of work-items, by type
    double activeLanes = 0;
};

std::string jsonOf(const Explanation& explanation);
/// What a line's counts come to, in a few words.
std::string annotationOf(const Explanation& explanation, unsigned line);
/// A finding's line, title and gain.
std::string headlineOf(const Explanation& explanation, const Finding& finding, bool withCode = true);
std::string headlineOf(const Explanation& explanation, const KernelError& error, bool withCode = true);
// The whole, and those of its parts that the window shows by themselves.
std::vector<Paragraph> verdictOf(const Explanation& explanation);
Document detailsOf(const Explanation& explanation, const Finding& finding);
Document backgroundOf(const Explanation& explanation);
Document documentOf(const Explanation& explanation);
/// Errors, verdict and causes, with only the lines that take the most time.
Document briefOf(const Explanation& explanation);

} // namespace clscope::explain
