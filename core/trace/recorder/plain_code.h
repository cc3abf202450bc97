// OpenCL C as a list of words and signs, with what is known of its macros. They are not expanded.
#pragma once

#include "trace/recorder/source_tokens.h"

#include <map>
#include <set>

namespace clscope::recorder {

class PlainCode {
public:
    /// Its tokens are views of the source.
    explicit PlainCode(const CleanSource& source);

    /// There are none if any could be missing or mean something else, as with an included file, pasting or C++.
    std::size_t size() const { return m_tokens.size(); }
    /// Empty outside the code. A directive is "#", and a literal is "0".
    std::string_view at(std::size_t place) const { return place < size() ? m_tokens[place] : ""; }
    bool is(std::size_t place, std::initializer_list<std::string_view> any) const
    {
        return std::ranges::find(any, at(place)) != any.end();
    }
    /// A directive, a macro or the end of a macro's call: it may stand for anything.
    bool isHidden(std::size_t place) const { return place < size() && m_isHidden[place]; }
    /// Whether it is a macro that holds an assignment, a list or an index.
    bool hidesStructure(std::size_t place) const { return m_structured.contains(at(place)); }
    /// The bracket that is open there; or the size.
    std::size_t bracketAround(std::size_t place) const { return m_brackets[place]; }
    bool isInAMacro(std::string_view word) const { return m_inMacros.contains(word); }

private:
    using Definitions = std::multimap<std::string_view, std::string_view>; ///< what follows each macro's name

    // Each is false if it met something that cannot be followed.
    bool takeTokens(std::string_view text);
    bool takeMacros(const Definitions& definitions);
    bool pairBrackets();

    Words m_tokens;
    std::vector<bool> m_isHidden;
    std::vector<std::size_t> m_brackets;
    std::set<std::string_view> m_macros;
    std::set<std::string_view> m_structured;
    std::set<std::string_view> m_inMacros; ///< their names too
};

} // namespace clscope::recorder
