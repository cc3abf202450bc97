// Charts, reports and results as files. The window and the command line both save through these.
#pragma once

#include "analysis/report.h"
#include "kernel/explain/explanation.h"
#include "system/file_formats.h"
#include "ui/charts/figure_scene.h"

#include <QImage>

namespace clscope {

inline const FileFormats chartFormats{FileFormat::Png, FileFormat::Svg, FileFormat::Pdf};
inline const FileFormats documentFormats{FileFormat::Html, FileFormat::Pdf, FileFormat::Markdown};
inline const FileFormats reportFormats{FileFormat::Html, FileFormat::Pdf, FileFormat::Markdown, FileFormat::Csv,
                                       FileFormat::Perfetto};
inline const FileFormats explanationFormats{FileFormat::Html, FileFormat::Pdf, FileFormat::Markdown, FileFormat::Json};

QImage chartImage(const Figure& figure, double scale);

// These render to memory first, because Qt's writers hide their errors. They throw InputError and SaveError.
void saveChart(const std::string& path, const Figure& figure, double scale = 2);
/// An HTML file carries the runs for download.
void saveDocument(const std::string& path, const Document& document, const Runs& attached = {},
                  const Illustrator& illustrate = drawingOf);
void saveExplanation(const std::string& path, const explain::Explanation& explanation);
void saveReport(const std::string& path, Runs runs, const ReportOptions& options = {});

} // namespace clscope
