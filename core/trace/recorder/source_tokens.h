// The words and signs of OpenCL C.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace clscope::recorder {

using Words = std::vector<std::string_view>;

inline bool isInWord(char letter)
{
    return letter == '_' || (letter >= '0' && letter <= '9') || ((letter | 32) >= 'a' && (letter | 32) <= 'z');
}

inline bool isWord(std::string_view token)
{
    return !token.empty() && isInWord(token.front());
}

/// Takes the next word or sign off the text, past comments and strings. Empty at the end.
inline std::string_view takeToken(std::string_view& text)
{
    const auto skipPast = [&](std::string_view mark) {
        text.remove_prefix(std::min(text.size() - mark.size(), text.find(mark, mark.size())) + mark.size());
    };
    for (;;) {
        text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
        if (!text.starts_with("//") && !text.starts_with("/*") && !text.starts_with('"'))
            break;
        skipPast(text[0] == '"' ? "\"" : text[1] == '/' ? "\n" : "*/");
    }
    const auto word = static_cast<std::size_t>(std::ranges::find_if_not(text, isInWord) - text.begin());
    const auto token = text.substr(0, std::max<std::size_t>(1, word));
    text.remove_prefix(token.size());
    return token;
}

/// Takes the rest of a preprocessor's line.
inline std::string_view takeDirective(std::string_view& text)
{
    auto end = text.find('\n');
    while (end != text.npos && (text.substr(0, end).ends_with('\\') || text.substr(0, end).ends_with("\\\r")))
        end = text.find('\n', end + 1);
    const auto line = text.substr(0, end);
    text.remove_prefix(line.size());
    return line;
}

} // namespace clscope::recorder
