#include "trace/recorder/source_tokens.h"

namespace clscope::recorder {
namespace {

std::string withoutSplices(std::string_view source)
{
    std::string text;
    for (std::size_t at = 0; at < source.size(); ++at)
        if (const auto end = source[at] == '\\' ? source.find_first_not_of(" \t\r", at + 1) : source.npos;
            end != source.npos && source[end] == '\n')
            at = end;
        else if (!source.substr(at).starts_with("\r\n"))
            text += source[at];
    return text;
}

/// As lines of source. Other options end up in the macros' bodies, which errs on the safe side.
std::string macrosAmong(std::string_view options)
{
    std::string lines = "#define __options " + std::string(options);
    std::ranges::replace_if(
        lines, [](char letter) { return std::string_view("\"'\n/\\").find(letter) != std::string_view::npos; }, ' ');
    for (std::size_t at = 0; (at = lines.find("-D", at)) != lines.npos;) {
        if (const auto end = lines.find_first_of("= ", lines.find_first_not_of(' ', at + 2)); end != lines.npos)
            lines[end] = ' ';
        lines.replace(at, 2, "\n#define ");
    }
    return lines + '\n';
}

/// Of the literal that the text begins with; 0 if it does not end in its line.
std::size_t lengthOfLiteral(std::string_view text)
{
    std::size_t length = 1;
    while (length < text.size() && text[length] != text[0] && text[length] != '\n')
        length += text[length] == '\\' ? 2 : 1;
    return length < text.size() && text[length] == text[0] ? length + 1 : 0;
}

bool beginsOddly(std::string_view text)
{
    return (text[0] < ' ' && text[0] != '\n' && text[0] != '\t') || text[0] == '\\' || text.starts_with("<:") ||
           text.starts_with("<%") || text.starts_with("%:") || text.starts_with("??");
}

} // namespace

CleanSource::CleanSource(std::string_view source, std::string_view options)
{
    const auto has = [&](std::string_view part) { return options.find(part) != options.npos; };
    isUsual = source.find("?\?/") == source.npos && !has("++") && !has("-include") && !has("macro");
    const auto spliced = withoutSplices(macrosAmong(options) + std::string(source));
    for (std::string_view rest = spliced; !rest.empty();) {
        std::size_t length = 1;
        if (rest.starts_with("//") || rest.starts_with("/*")) {
            length = rest[1] == '/' ? rest.find_first_of("\r\n") : std::min(rest.size(), rest.find("*/", 2)) + 2;
            text += ' ';
        } else if (rest[0] == '"' || rest[0] == '\'') {
            length = lengthOfLiteral(rest);
            isUsual &= length > 0;
            text += " 0 ";
        } else {
            isUsual &= !beginsOddly(rest);
            text += rest[0] == '\r' ? '\n' : rest[0];
        }
        rest.remove_prefix(std::clamp<std::size_t>(length, 1, rest.size()));
    }
}

} // namespace clscope::recorder
