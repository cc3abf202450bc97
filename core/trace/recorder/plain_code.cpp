#include "trace/recorder/plain_code.h"

#include <array>
#include <map>
#include <optional>

namespace clscope::recorder {
namespace {

/// Each can hide a word, or pass on what may be assigned to.
bool isObscure(std::string_view token)
{
    constexpr std::array words{
        "asm",      "__asm",         "__asm__", "typeof",   "__typeof", "__typeof__", "_Pragma",
        "_Generic", "__extension__", "__real",  "__real__", "__imag",   "__imag__",   "__builtin_choose_expr"};
    return std::ranges::find(words, token) != words.end();
}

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

/// Nothing if a literal does not end, or a character or a pair of them is unusual.
std::optional<std::string> withoutCommentsAndLiterals(std::string_view text)
{
    std::string plain;
    while (!text.empty()) {
        std::size_t length = 1;
        if (text.starts_with("//") || text.starts_with("/*")) {
            length = text[1] == '/' ? text.find_first_of("\r\n") : std::min(text.size(), text.find("*/", 2)) + 2;
            plain += ' ';
        } else if (text[0] == '"' || text[0] == '\'') {
            while (length < text.size() && text[length] != text[0] && text[length] != '\n')
                length += text[length] == '\\' ? 2 : 1;
            if (length >= text.size() || text[length++] == '\n')
                return {};
            plain += " 0 ";
        } else if ((text[0] >= ' ' && text[0] != '\\' && !text.starts_with("<:") && !text.starts_with("<%") &&
                    !text.starts_with("%:")) ||
                   text[0] == '\n' || text[0] == '\t') {
            plain += text[0];
        } else {
            return {};
        }
        text.remove_prefix(std::min(length, text.size()));
    }
    return plain;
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

} // namespace

PlainCode::PlainCode(std::string_view source, std::string_view options)
{
    const auto has = [&](std::string_view part) { return options.find(part) != options.npos; };
    const auto text = withoutCommentsAndLiterals(withoutSplices(macrosAmong(options) + std::string(source)));
    const bool hasTrigraphs = source.find("?\?/") != source.npos || (text && text->find("??") != text->npos);
    m_text = hasTrigraphs || has("++") || has("-include") || has("macro") ? "" : text.value_or("");
    if (!takeTokens() || !pairBrackets())
        m_tokens.clear();
}

bool PlainCode::takeTokens()
{
    std::multimap<std::string_view, std::string_view> users; // macros, by the words of their bodies
    for (std::string_view text = m_text, token; !(token = takeToken(text)).empty(); m_tokens.push_back(token)) {
        auto line = token == "#" ? takeDirective(text) : "";
        const auto kind = takeToken(line);
        if (isObscure(token) || kind.starts_with("include") || kind == "import")
            return false;
        if (kind != "define")
            continue;
        if (std::ranges::count(line, '(') != std::ranges::count(line, ')')) // it may begin another's call
            return false;
        const auto name = takeToken(line);
        m_macros.insert(name);
        for (auto word = name; !word.empty(); word = takeToken(line)) {
            if (isObscure(word) || word == "#" || word == "typedef" || word == "struct" || word == "union")
                return false;
            m_inMacros.insert(word);
            users.emplace(word, name);
        }
    }
    for (Words pending{"=", ",", "["}; !pending.empty();) {
        auto [user, end] = users.equal_range(pending.back());
        for (pending.pop_back(); user != end; ++user)
            if (m_structured.insert(user->second).second)
                pending.push_back(user->second);
    }
    return true;
}

bool PlainCode::pairBrackets()
{
    std::vector<std::size_t> open;
    std::size_t macroCalls = 0;
    for (std::size_t place = 0; place < size(); ++place) {
        m_brackets.push_back(open.empty() ? size() : open.back());
        m_isHidden.push_back(at(place) == "#" || m_macros.contains(at(place)));
        if ((at(place) == "#" && macroCalls > 0) || (at(place) == "(" && at(place + 1) == "{"))
            return false;
        if (at(place) == "(") {
            open.push_back(place);
            macroCalls += isHidden(place - 1);
        } else if (at(place) == ")" && !open.empty()) {
            m_isHidden.back() = isHidden(open.back() - 1);
            macroCalls -= m_isHidden.back();
            open.pop_back();
        }
    }
    return true;
}

} // namespace clscope::recorder
