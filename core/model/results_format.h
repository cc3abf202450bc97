// The results file as text, and the JSON that the listing commands print.
#pragma once

#include "model/run.h"

namespace clscope {

inline constexpr int resultsVersion = 1;
inline constexpr Bytes largestResultsFile = 256 * MiB;
inline constexpr int deepestNesting = 32;

std::string resultsText(const Run& run);
/// For saving a run again and again: only the series that changed need be turned into text.
std::string seriesText(const Series& series);
std::string resultsText(const Run& run, const Strings& seriesTexts);

/// Throws InputError, saying whether the text is cut short, another program's, newer than we know, or damaged.
Run parseResults(std::string_view text);

/// All but the series, which are not even parsed if the text is laid out as we write it.
Run parseResultsHead(std::string_view text);

/// A kernel's set-up as a file of its own, which names the source and does not hold it.
std::string setupText(KernelSetup setup);
/// Throws InputError.
KernelSetup parseSetup(std::string_view text);

enum class EntryKind { Run, Trace };

struct HistoryEntry {
    std::string file;
    std::string id;
    std::string started;
    RunStatus status = RunStatus::Interrupted;
    std::string title;
    std::string comment;
    std::string host;
    Strings devices;
    std::string command;
    std::string problem; ///< why the file cannot be read
    EntryKind kind = EntryKind::Run;
    std::string subject; ///< what a run measured, in words
    bool isOfAKernel = false;
    double seconds = 0; ///< that a traced program ran for, if that is known
};

std::string historyJson(const std::vector<HistoryEntry>& entries);
std::string catalogueJson(const Catalogue& catalogue);
std::string driversJson(const std::vector<Driver>& drivers);
std::string devicesJson(const std::vector<Device>& devices);

} // namespace clscope
