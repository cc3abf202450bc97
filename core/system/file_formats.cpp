#include "system/file_formats.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "system/files.h"

#include <array>

namespace clscope {

std::string extensionFor(FileFormat format)
{
    return std::array{
        "json", "html", "pdf", "md", "csv", "trace", "png", "svg", "cltrace", "folded"}[static_cast<std::size_t>(
        format)];
}

std::string extensionList(const FileFormats& formats)
{
    return "." + join(mapped(formats, extensionFor), ", .");
}

FileFormat formatOf(const std::string& path, const FileFormats& accepted)
{
    if (const auto* format = findBy(accepted, extensionFor, extensionOf(path)))
        return *format;
    throw InputError(
        formatted("The extension of {} picks its format. Accepted: {}.", oneLine(path), extensionList(accepted)));
}

} // namespace clscope
