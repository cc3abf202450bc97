#include "trace/recorder/plain_code.h"

#include <array>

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

} // namespace

PlainCode::PlainCode(const CleanSource& source)
{
    if (!source.isUsual || !takeTokens(source.text) || !pairBrackets())
        m_tokens.clear();
}

bool PlainCode::takeTokens(std::string_view text)
{
    Definitions definitions;
    for (std::string_view token; !(token = takeToken(text)).empty(); m_tokens.push_back(token)) {
        auto line = token == "#" ? takeDirective(text) : "";
        const auto kind = takeToken(line);
        if (isObscure(token) || kind.starts_with("include") || kind == "import")
            return false;
        if (kind == "define") {
            const auto name = takeToken(line);
            definitions.emplace(name, line);
        }
    }
    return takeMacros(definitions);
}

/// Those that the code can reach. Libraries put the same ones before every kernel that they generate.
bool PlainCode::takeMacros(const Definitions& definitions)
{
    std::multimap<std::string_view, std::string_view> users; // macros, by the words of their bodies
    for (auto pending = m_tokens; !pending.empty();) {
        const auto name = pending.back();
        pending.pop_back();
        auto [definition, end] = definitions.equal_range(name);
        if (definition == end || !m_macros.insert(name).second)
            continue;
        for (; definition != end; ++definition) {
            auto line = definition->second;
            if (std::ranges::count(line, '(') != std::ranges::count(line, ')')) // it may begin another's call
                return false;
            for (auto word = name; !word.empty(); word = takeToken(line)) {
                if (isObscure(word) || word == "#" || word == "typedef" || word == "struct" || word == "union")
                    return false;
                m_inMacros.insert(word);
                users.emplace(word, name);
                pending.push_back(word);
            }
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
