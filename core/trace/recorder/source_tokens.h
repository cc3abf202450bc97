// The words and signs of OpenCL C.
#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace clscope::recorder {

/// A source after its options' macros, with its lines spliced, a space for each comment, and 0 for each literal.
struct CleanSource {
    CleanSource(std::string_view source, std::string_view options);

    std::string text;
    bool isUsual = true; ///< or else a compiler may see other words in it, as with trigraphs, a stray quote or C++
};

using Words = std::vector<std::string_view>;
using Names = std::set<std::string, std::less<>>;

inline bool isInWord(char letter)
{
    return letter == '_' || (letter >= '0' && letter <= '9') || ((letter | 32) >= 'a' && (letter | 32) <= 'z');
}

inline bool isWord(std::string_view token)
{
    return !token.empty() && isInWord(token.front());
}

/// Takes the next word or sign off a clean source. Empty at the end.
inline std::string_view takeToken(std::string_view& text)
{
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\n")));
    const auto word = static_cast<std::size_t>(std::ranges::find_if_not(text, isInWord) - text.begin());
    const auto token = text.substr(0, std::max<std::size_t>(1, word));
    text.remove_prefix(token.size());
    return token;
}

/// Takes the rest of a preprocessor's line.
inline std::string_view takeDirective(std::string_view& text)
{
    const auto line = text.substr(0, text.find('\n'));
    text.remove_prefix(line.size());
    return line;
}

} // namespace clscope::recorder
