#include "trace/start/captured_source.h"

#include "model/formatted.h"
#include "model/text.h"
#include "system/files.h"

#include <iomanip>
#include <map>
#include <sstream>

namespace clscope::trace::start {
namespace {

struct HeaderCopier {
    std::filesystem::path stem;
    std::vector<std::filesystem::path> folders;
    std::map<std::filesystem::path, std::string> copies;

    /// The name of the header's copy; empty if it is not found, as the compiler's own are not.
    std::string copyOf(const std::string& name, const std::filesystem::path& beside)
    {
        auto places = folders;
        places.insert(places.begin(), beside);
        for (const auto& place : places) {
            std::error_code missing;
            const auto header = std::filesystem::canonical(place / name, missing);
            if (missing || !std::filesystem::is_regular_file(header))
                continue;
            const auto [copy, isNew] = copies.emplace(
                header, formatted("{}.{}.{}", stem.filename().string(), copies.size() + 1, header.filename().string()));
            if (isNew)
                saveFile(stem.parent_path() / copy->second, rewritten(readFile(header, 4 * MiB), header.parent_path()));
            return copy->second;
        }
        return {};
    }

    std::string rewritten(const std::string& text, const std::filesystem::path& beside)
    {
        auto lines = split(text, '\n');
        for (auto& line : lines) {
            const auto open = line.find_first_of("\"<");
            const auto close = line.find_first_of("\">", open + 1);
            if (open == line.npos || close == line.npos || join(words(line.substr(0, open)), "") != "#include")
                continue;
            if (const auto copy = copyOf(line.substr(open + 1, close - open - 1), beside); !copy.empty())
                line.replace(open, close - open + 1, '"' + copy + '"');
        }
        return join(lines, "\n");
    }
};

} // namespace

std::string saveWithHeaders(const std::string& source, const std::string& options,
                            const std::filesystem::path& workingFolder, const std::filesystem::path& stem)
{
    HeaderCopier copier{stem};
    std::string others;
    std::istringstream rest(options);
    for (std::string word; rest >> std::ws && !rest.eof();) {
        if (!std::string_view(options).substr(static_cast<std::size_t>(rest.tellg())).starts_with("-I")) {
            rest >> word;
            others += word + " ";
        } else if (rest.ignore(2) >> std::quoted(word)) {
            copier.folders.push_back(workingFolder / word);
        }
    }
    saveFile(stem.string() + ".cl", copier.rewritten(source, workingFolder));
    return std::string(trimmed(others));
}

} // namespace clscope::trace::start
