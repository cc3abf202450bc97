#include "kernel/files/files.h"

#include "kernel/setup/arguments.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "model/results_format.h"
#include "system/files.h"

#include <QRegularExpression>

#include <filesystem>

namespace clscope {
namespace {

namespace fs = std::filesystem;

bool endsInComment(std::string_view line, bool inComment)
{
    for (; !line.empty() && (inComment || !line.starts_with("//")); line.remove_prefix(1))
        if (line.starts_with(inComment ? "*/" : "/*")) {
            inComment = !inComment;
            line.remove_prefix(1);
        }
    return inComment;
}

struct Inliner {
    fs::path folder;
    std::string text;
    Strings files;
    Strings open;

    void add(const fs::path& file, const std::optional<std::string>& edited = {})
    {
        static const QRegularExpression include(R"re(^\s*#\s*include\s*["<]([^">]+)[">])re");
        static const QRegularExpression once(R"(^\s*#\s*pragma\s+once\b)");
        addOnce(files, file);
        open.push_back(file);
        const auto name =
            replaced(replaced(oneLine(file.lexically_relative(folder).string()), "\\", "\\\\"), "\"", "\\\"");
        std::size_t number = 0;
        const auto resume = [&] { text += formatted("#line {} \"{}\"\n", number + 1, name); };
        bool inComment = false;
        std::string ending;
        resume();
        for (const auto& line : split(edited ? *edited : readSource(file), '\n')) {
            ++number;
            const auto directive = QString::fromStdString(inComment ? "" : line);
            inComment = endsInComment(line, inComment);
            if (const auto included = find(include.match(directive).captured(1).toStdString(), file);
                !included.empty()) {
                if (!contains(open, included))
                    add(included);
                resume();
                text += inComment ? "/*" : "";
            } else if (once.match(directive).hasMatch()) {
                text += formatted("#ifndef CLSCOPE_ONCE_{0}\n#define CLSCOPE_ONCE_{0}\n",
                                  std::ranges::find(files, file.string()) - files.begin());
                ending += "#endif\n";
                resume();
            } else {
                text += line + '\n';
            }
            if (text.size() > largestSource)
                throw InputError(formatted("{} and its includes are larger than the limit of {}.",
                                           oneLine(files.front()), formatBytes(largestSource)));
        }
        text += ending;
        open.pop_back();
    }

    /// What is not beside the file is left to the driver, which may find it by -I.
    std::string find(const std::string& name, const fs::path& includer) const
    {
        std::error_code ignored;
        for (const auto& place : {includer.parent_path(), folder})
            if (fs::is_regular_file(place / name, ignored))
                return (place / name).lexically_normal().string();
        return {};
    }
};

/// The source's path, and those of the files that fill arguments or are expected of them.
void changePaths(KernelSetup& setup, const std::function<std::string(const fs::path&)>& change)
{
    setup.file = change(setup.file);
    for (auto& argument : setup.arguments)
        if (const auto equals = argument.find('=');
            equals != std::string::npos && lowered(trimmed(argument.substr(equals + 1))).starts_with("file:")) {
            auto setting = parseBufferSetting(argument.substr(equals + 1));
            setting.file = change(setting.file);
            argument = argument.substr(0, equals + 1) + fileSettingText(setting);
        }
    for (auto& expected : setup.expected)
        if (const auto equals = expected.find('='); equals != std::string::npos)
            expected = expected.substr(0, equals + 1) + change(trimmed(expected.substr(equals + 1)));
}

} // namespace

std::string readSource(const std::string& path)
{
    const auto text = readFile(path, largestSource);
    if (text.find('\0') != std::string::npos)
        throw InputError(oneLine(path) + " is binary or UTF-16. Save it as UTF-8 text.");
    // Comments in other encodings become replacement characters, which every compiler passes over.
    return QString::fromStdString(text)
        .remove(QChar::ByteOrderMark)
        .replace("\r\n", "\n")
        .replace('\r', '\n')
        .toStdString();
}

Strings reloadSource(KernelSetup& setup, const std::optional<std::string>& edited)
{
    if (setup.isBinary)
        return {};
    const auto file = fs::absolute(setup.file.empty() ? "." : setup.file).lexically_normal();
    Inliner inliner{file.parent_path()};
    inliner.add(file, edited);
    setup.source = inliner.text;
    return inliner.files;
}

KernelSetup openKernel(const std::string& path)
{
    KernelSetup setup{.file = path};
    if (extensionOf(path) == "json") {
        const auto text = readFile(path, largestSource);
        try {
            setup = parseSetup(text);
        } catch (const InputError& error) {
            throw InputError(oneLine(path + " " + error.what()));
        }
        setup.savedAs = path;
        changePaths(setup,
                    [&](const fs::path& one) { return (fs::path(path).parent_path() / one).lexically_normal(); });
    }
    reloadSource(setup);
    return setup;
}

void saveSetup(const std::string& path, KernelSetup setup)
{
    const auto whole = [](const fs::path& one) { return fs::absolute(one).lexically_normal(); };
    changePaths(setup, [&](const fs::path& one) { return whole(one).lexically_proximate(whole(path).parent_path()); });
    saveFile(path, setupText(setup));
}

} // namespace clscope
