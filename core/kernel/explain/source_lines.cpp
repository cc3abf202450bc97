#include "kernel/explain/source_lines.h"

#include "model/formatted.h"

#include <filesystem>

namespace clscope::explain {

std::string SourceLine::label() const
{
    return formatted("line {}{}", number, file.empty() ? "" : " of " + file);
}

std::vector<SourceLine> sourceLinesOf(const KernelSetup& setup)
{
    const std::filesystem::path own = setup.file;
    std::vector<SourceLine> lines(1);
    SourceLine next{"", 1};
    for (const auto& text : split(setup.source, '\n')) {
        // Our directives name files. A program's own, in a capture, name what is not there, and count as lines.
        const auto parts = text.starts_with("#line ") ? split(text, '"') : Strings();
        std::error_code missing;
        if (parts.size() == 3 &&
            (lines.size() == 1 || std::filesystem::exists(own.parent_path() / parts[1], missing))) {
            next = {parts[1] == own.filename() ? "" : parts[1], static_cast<unsigned>(std::atoi(parts[0].c_str() + 6))};
            lines.emplace_back();
        } else {
            lines.push_back({next.file, next.number++, text});
        }
    }
    return lines;
}

} // namespace clscope::explain
