// The kinds of file that CLScope writes, as their extensions name them.
#pragma once

#include "model/text.h"

namespace clscope {

enum class FileFormat { Json, Html, Pdf, Markdown, Csv, Perfetto, Png, Svg, Trace, Folded };
using FileFormats = std::vector<FileFormat>;

/// "md" for Markdown
std::string extensionFor(FileFormat format);
/// ".png, .svg, .pdf"
std::string extensionList(const FileFormats& formats);
/// By the path's extension, in any letter case. Throws InputError if that is not among those accepted.
FileFormat formatOf(const std::string& path, const FileFormats& accepted);

} // namespace clscope
