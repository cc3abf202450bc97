// Results files, and the folder in which every run leaves one.
#pragma once

#include "model/results_format.h"

namespace clscope {

/// Throws InputError, naming the file.
RunPtr loadResults(const std::string& path);

std::string historyFolder();
/// For the user alone. Throws SaveError, as do the functions that give new paths.
void makeHistoryFolder();
std::string historyPath(const std::string& runId);
/// A name for a run or a trace, which sorts by time.
std::string newHistoryId();
/// Makes the folder if need be.
std::string newTracePath();
/// A folder beside the history, which is not made yet.
std::string newCapturePath();
/// By its extension, or else by its first bytes.
bool isTraceFile(const std::string& path);
/// All but the series. Throws InputError.
Run loadResultsHead(const std::string& path);
struct Annotation {
    std::string title;
    std::string comment;
    bool operator==(const Annotation&) const = default;
};

/// Rewrites a run's title and notes, also while some process is still measuring it. Throws InputError and SaveError.
RunPtr annotate(const std::string& path, const Annotation& annotation);
/// Saves the text of a run under way, which `textWith` makes from the annotation that the file has now, if it has one.
void saveKeepingAnnotation(const std::string& path,
                           const std::function<std::string(const std::optional<Annotation>&)>& textWith);

/// The files of the history's runs whose head is wanted, newest first, and at most so many. Safe on any thread.
Strings findInHistory(const std::function<bool(const Run&)>& wanted, std::size_t most);

/// Newest first. A damaged file is listed with its problem. It reads each file's head only, and is safe on any thread.
std::vector<HistoryEntry> listHistory();

} // namespace clscope
