// The documents made from runs: summary, full report and tables.
#pragma once

#include "analysis/document.h"

namespace clscope {

/// summary, advice, charts, tables, device and method
const Strings& reportSections();

struct ReportOptions {
    Strings sections = reportSections();
    bool anonymous = false;
};

/// Headline figures and problems.
Document summaryOf(const Run& run);
/// Expects runs that are already anonymous, if that is wanted.
Document reportOf(const Runs& runs, const ReportOptions& options);
/// For a terminal: the answers about the user's kernels, every experiment's table and finding, then the problems.
Document terminalReport(const RunPtr& run);
/// Without the host's name and system, and without paths and serial numbers.
Run anonymised(Run run);

/// One row for each point, with numbers as a spreadsheet reads them.
Table pointsTable(const Runs& runs);
Document propertiesDocument(const std::vector<Device>& devices);
/// The reference page.
Document catalogueDocument(const Catalogue& catalogue);

} // namespace clscope
