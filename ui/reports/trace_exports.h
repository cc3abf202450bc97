// A trace's profile as files. The window and the command line both save through this.
#pragma once

#include "system/file_formats.h"
#include "trace/views/profile.h"

namespace clscope {

inline const FileFormats traceFormats{FileFormat::Html, FileFormat::Pdf,      FileFormat::Markdown, FileFormat::Csv,
                                      FileFormat::Json, FileFormat::Perfetto, FileFormat::Trace,    FileFormat::Folded};

/// Throws InputError and SaveError.
void saveProfile(const std::string& path, const trace::Profile& profile);
/// The same, made from a copy of the trace that is safe to share.
void saveAnonymousProfile(const std::string& path, const trace::Profile& profile);

} // namespace clscope
