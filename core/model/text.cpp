#include "model/text.h"

namespace clscope {

std::string lowered(std::string_view text)
{
    std::string result(text);
    for (char& c : result)
        if (c >= 'A' && c <= 'Z')
            c = static_cast<char>(c - 'A' + 'a');
    return result;
}

std::string_view trimmed(std::string_view text)
{
    for (std::size_t before = 0; before != text.size();) {
        before = text.size();
        for (const std::string_view space : {" ", "\t", "\r", "\n", "\u00a0", "\u202f"}) {
            if (text.starts_with(space))
                text.remove_prefix(space.size());
            if (text.ends_with(space))
                text.remove_suffix(space.size());
        }
    }
    return text;
}

Strings split(std::string_view text, char separator)
{
    Strings pieces;
    for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1))
        pieces.emplace_back(text.substr(0, end));
    pieces.emplace_back(text);
    return pieces;
}

Strings words(std::string_view text)
{
    auto pieces = split(oneLine(text), ' ');
    std::erase(pieces, "");
    return pieces;
}

std::string join(const Strings& pieces, std::string_view separator)
{
    std::string result;
    for (std::size_t i = 0; i < pieces.size(); ++i)
        result.append(i ? separator : "").append(pieces[i]);
    return result;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to)
{
    std::string result;
    for (std::size_t at = 0; (at = text.find(from)) != std::string_view::npos; text.remove_prefix(at + from.size()))
        result.append(text.substr(0, at)).append(to);
    return result.append(text);
}

std::string sentenceList(const Strings& pieces)
{
    if (pieces.size() < 2)
        return join(pieces);
    return join({pieces.begin(), pieces.end() - 1}) + " and " + pieces.back();
}

std::string counted(std::size_t count, std::string_view noun)
{
    return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

std::string oneLine(std::string_view text)
{
    std::string result(text);
    std::ranges::replace_if(result, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
    return result;
}

bool isIdentifier(std::string_view text)
{
    const auto name = lowered(text);
    return !name.empty() && name.front() > '9' &&
           name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") == std::string::npos;
}

std::string shellQuoted(std::string_view text)
{
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@";
    if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos)
        return std::string(text);
    return '\'' + replaced(text, "'", "'\\''") + '\'';
}

} // namespace clscope
