// Results files, and the folder in which every run leaves one.
#pragma once

#include "model/results_format.h"

namespace clscope {

/// Throws InputError, naming the file.
RunPtr loadResults(const std::string& path);

std::string historyFolder();
std::string historyPath(const std::string& runId);
/// Newest first. A damaged file is listed with its problem. It reads each file's head only, and is safe on any thread.
std::vector<HistoryEntry> listHistory();

} // namespace clscope
