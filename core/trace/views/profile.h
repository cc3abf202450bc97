// A trace with all that is worked out from it, and that in words, tables and JSON.
#pragma once

#include "analysis/document.h"
#include "trace/host/host_time.h"
#include "trace/host/ranks.h"
#include "trace/rules/findings.h"

namespace clscope::trace {

struct Profile {
    std::string file;
    TracePtr trace;
    Pricing pricing;
    Summary summary;
    std::vector<Finding> findings;
    std::vector<Finding> minor; ///< seen, but not worth acting on
    std::vector<Finding> slight;
    std::vector<PathPart> criticalPath;
    Course course; ///< of the critical path
    double replayedSeconds = 0;
    double untracedSeconds = 0;
    double profilingCost = 0;
    Amount withAllFixes;
    std::vector<Phase> phases; ///< of the whole trace
    std::vector<PhasePaths> phasePaths;
    std::vector<RankLoad> ranks;

    /// The span's length, less what recording and capturing took.
    double ownSeconds() const
    {
        return std::max(1e-9, inSeconds(summary.span.length()) - std::max(0.0, replayedSeconds - untracedSeconds));
    }
    bool isWhole() const { return summary.span.length() >= std::min(trace->duration, trace->recorded.length()); }
};

Profile profileOf(std::string file, TracePtr trace, Pricing pricing = {}, const Scope& span = {});

/// The program's command line.
std::string commandOf(const Origin& origin);
/// "2.40 s, or about 900 ms with all fixes · 5,898 calls · NVIDIA H100"
std::string headlineOf(const Profile& profile);
/// What is missing from the trace, or only estimated.
Strings caveatsOf(const Profile& profile);
/// "Saves 420 ms (400–450 ms)", or that it is not known.
std::string savingText(const Finding& finding);
/// And the program has a steady state, which it is no part of.
bool isAtStartUp(const Profile& profile, const Finding& finding);
/// Whether curves would price a finding that has no saving now.
bool lacksPrices(const Profile& profile);
/// What stands under the findings: where their prices come from, or how to get them; or what bounds the program.
Strings verdictOf(const Profile& profile);

/// Of the host's share, only what is the program's own.
Breakdown withoutRecorder(Breakdown breakdown, const std::vector<PathPart>& path);
/// "Kernels bound it, with 80% of the time; the longest is blur."
std::string boundOf(const Profile& profile, const Scope& span, const Breakdown& breakdown,
                    const std::vector<PathPart>& path);
/// Its place among the phases.
std::optional<std::size_t> mainLoopOf(const Profile& profile);
/// What bounds the main loop; empty if there is none, or the profile is of a part.
std::string steadyStateOf(const Profile& profile);
/// What start-up costs, and which rank is the slowest; as far as there are such.
Strings overviewOf(const Profile& profile);
/// What took longer in a loop's slowest iteration; or empty. `phase` is its place among the phases.
std::string slowestIterationOf(const Profile& profile, std::size_t phase);
/// With at most so many rows in each table.
Document phasesDocument(const Profile& profile, std::size_t most);
Document criticalPathDocument(const Profile& profile, std::size_t most);
/// How busy each queue was.
Document queuesDocument(const Profile& profile);
Document hostDocument(const Profile& profile, std::size_t most);

/// Of the kernels that were captured for that.
Document explanationsOf(const Trace& trace);
/// For a terminal: findings, where the time went, and the first few rows of each table.
Document briefOf(const Profile& profile);
/// With every row and build log. `pictures` follow the findings.
Document reportOf(const Profile& profile, const Document& pictures);
/// Findings, kernels, transfers, calls and builds as one table, with numbers as a spreadsheet reads them.
Table spreadsheetOf(const Profile& profile);
std::string summaryJson(const Profile& profile);

} // namespace clscope::trace
