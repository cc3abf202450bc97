// Charts, reports and results as files. The window and the command line both save through these.
#pragma once

#include "analysis/report.h"

#include <QImage>

namespace clscope {

inline const Strings chartFormats{"png", "svg", "pdf"};
inline const Strings documentFormats{"html", "pdf", "md"};
inline const Strings reportFormats{"html", "pdf", "md", "csv", "trace"};

/// The path's extension, in lower case. Throws InputError if it is not among those accepted.
std::string formatOf(const std::string& path, const Strings& accepted);

QImage chartImage(const Figure& figure, double scale);

// These render to memory first, because Qt's writers hide their errors. They throw InputError and SaveError.
void saveChart(const std::string& path, const Figure& figure, double scale = 2);
/// An HTML file carries the runs for download.
void saveDocument(const std::string& path, const Document& document, const Runs& attached = {});
void saveReport(const std::string& path, Runs runs, const ReportOptions& options = {});

} // namespace clscope
