#include "trace/recorder/read_only_use.h"

#include "trace/recorder/source_tokens.h"

#include <optional>
#include <set>
#include <string>

namespace clscope::recorder {
namespace {

/// As lines of source. Other options end up in the macros' bodies, which errs on the safe side.
std::string macrosAmong(std::string_view options)
{
    std::string lines = "#define __options " + std::string(options) + '\n';
    std::replace_if(
        lines.begin(), lines.end() - 1,
        [](char letter) { return letter == '"' || letter == '\'' || letter == '\n' || letter == '/'; }, ' ');
    for (std::size_t at = 0; (at = lines.find("-D", at)) != lines.npos;)
        lines.replace(at, 2, "\n#define ");
    return lines;
}

class Uses {
public:
    Uses(std::string_view source, std::string_view options) : m_fromOptions(macrosAmong(options))
    {
        // C++ has references, and the rest would hide words from us.
        m_isOpaque = options.find("++") != options.npos || options.find("-include") != options.npos ||
                     options.find("-imacros") != options.npos || source.find("\\\"") != source.npos ||
                     source.find("'\"'") != source.npos;
        take(m_fromOptions);
        take(source);
        for (std::size_t i = 0; i < m_tokens.size(); ++i)
            m_isOpaque |= isAmong(at(i), {"asm", "__asm", "__asm__", "\\"}) ||
                          (isAmong(at(i), {"typedef", "struct", "union"}) && holdsAnArray(i));
    }

    /// Several declarations may stand under #if, and it must be so in all.
    trace::Word argumentsOf(std::string_view kernel, std::uint32_t count) const
    {
        std::optional<trace::Word> bits;
        for (std::size_t i = 1; i < m_tokens.size() && !m_isOpaque && !m_inMacros.contains(kernel); ++i)
            if (at(i) == kernel)
                bits = bits.value_or(~trace::Word{0}) &
                       (at(i - 1) == "void" && at(i + 1) == "(" ? parametersAt(i + 2, count) : 0);
        return bits.value_or(0);
    }

private:
    struct Body {
        std::size_t first;
        std::size_t end;
    };

    static bool isAmong(std::string_view token, std::initializer_list<std::string_view> all)
    {
        return std::ranges::find(all, token) != all.end();
    }
    std::string_view at(std::size_t place) const { return place < m_tokens.size() ? m_tokens[place] : ""; }
    /// It may stand for anything.
    bool isHidden(std::size_t place) const { return at(place) == "#" || m_macros.contains(at(place)); }
    bool isPair(std::size_t place, std::string_view sign) const { return at(place) == sign && at(place + 1) == sign; }
    bool steps(std::size_t place) const { return isPair(place, "+") || isPair(place, "-"); }

    /// A directive leaves its first sign.
    void take(std::string_view text)
    {
        for (std::string_view token; !(token = takeToken(text)).empty(); m_tokens.push_back(token)) {
            auto line = token == "#" ? takeDirective(text) : "";
            const auto kind = takeToken(line);
            m_isOpaque |= kind.starts_with("include") || kind == "import";
            if (kind != "define")
                continue;
            const auto name = *m_macros.insert(takeToken(line)).first;
            m_inMacros.insert(name);
            while (!line.empty()) {
                const auto word = *m_inMacros.insert(takeToken(line)).first;
                m_isOpaque |= isAmong(word, {"#", "typedef", "struct", "union", "asm", "__asm", "__asm__"});
                m_macrosHaveArrays |= word == "[";
            }
        }
    }

    /// An element's array would be a pointer into the buffer.
    bool holdsAnArray(std::size_t place) const
    {
        for (int depth = 0; depth >= 0 && !at(place).empty() && !(depth == 0 && isAmong(at(place), {";", "="}));
             ++place) {
            if (at(place) == "[" || (m_macrosHaveArrays && isHidden(place)))
                return true;
            depth += isAmong(at(place), {"{", "("}) - isAmong(at(place), {"}", ")"});
        }
        return false;
    }

    trace::Word parametersAt(std::size_t place, std::uint32_t count) const
    {
        Words names;
        for (; at(place - 1) != ")"; ++place) {
            if (isAmong(at(place), {"", "(", "[", "#"}))
                return 0;
            if (isAmong(at(place), {",", ")"})) {
                const bool isPointer =
                    at(place - 2) == "*" ||
                    (at(place - 3) == "*" && at(place - 2).find("restrict") != std::string_view::npos);
                names.push_back(isPointer ? at(place - 1) : "");
            }
        }
        if (names.size() != count || !isAmong(at(place), {"{", ";"}))
            return 0;
        // Under #if, braces need not pair, so the body is taken to last until the next kernel.
        Body body{place, place};
        for (int depth = 0; at(place) == "{" && body.end < m_tokens.size() &&
                            (depth > 0 || !isAmong(at(body.end), {"kernel", "__kernel"}));
             ++body.end)
            depth += (at(body.end) == "{") - (at(body.end) == "}");
        trace::Word bits = 0;
        for (std::size_t i = 0; i < std::min<std::size_t>(64, names.size()); ++i)
            bits |= trace::Word{!names[i].empty() && isOnlyRead(names[i], body)} << i;
        return bits;
    }

    bool isOnlyRead(std::string_view parameter, const Body& body) const
    {
        Words pointers{parameter};
        for (std::size_t next = 0; next < pointers.size(); ++next) {
            const auto name = pointers[next];
            if (m_inMacros.contains(name))
                return false;
            std::vector<std::size_t> open; // brackets
            for (auto place = body.first; place < body.end; ++place) {
                if (at(place) == "(")
                    open.push_back(place);
                else if (at(place) == ")" && !open.empty())
                    open.pop_back();
                if (at(place) != name || isDeclared(place))
                    continue;
                if (std::ranges::any_of(open, [&](std::size_t bracket) { return isHidden(bracket - 1); }))
                    return false;
                const bool isLoaded = at(place - 1) == "," && isAmong(at(place + 1), {")", "+"}) && !open.empty() &&
                                      at(open.back() - 1).starts_with("vload");
                const bool isMoved =
                    isAmong(at(place - 1), {";", "{", "}"}) && at(place + 1) == "+" && at(place + 2) == "=";
                if (at(place + 1) == "[" ? readsElement(place) : isLoaded || isMoved)
                    continue;
                const auto pointer = pointerDeclaredFrom(place);
                if (pointer.empty())
                    return false;
                if (std::ranges::find(pointers, pointer) == pointers.end())
                    pointers.push_back(pointer);
            }
        }
        return true;
    }

    /// As in "global float* row =". An assignment through the pointer cannot begin with those two words.
    bool isDeclared(std::size_t place) const
    {
        return at(place + 1) == "=" && at(place + 2) != "=" && at(place - 1) == "*" && isWord(at(place - 2)) &&
               isAmong(at(place - 3), {"global", "__global", "const"});
    }

    /// Empty unless the name stands in a declaration's value that has only casts and sums.
    std::string_view pointerDeclaredFrom(std::size_t place) const
    {
        const auto isArithmetic = [&](std::size_t one) {
            return !steps(one) &&
                   (isWord(at(one)) ? at(one + 1) != "(" : isAmong(at(one), {"(", ")", "+", "-", "*", "/", "%"}));
        };
        auto first = place;
        auto last = place;
        while (isArithmetic(first))
            --first;
        while (isArithmetic(last))
            ++last;
        return at(last) == ";" && !isHidden(place - 1) && !isHidden(place + 1) && isDeclared(first - 1) ? at(first - 1)
                                                                                                        : "";
    }

    bool readsElement(std::size_t place) const
    {
        auto before = place - 1;
        while (at(before) == "(")
            --before;
        auto after = place + 1;
        for (int depth = 0;
             !at(after).empty() && (depth > 0 || isAmong(at(after), {"[", ")", "."}) || at(after - 1) == ".");
             ++after) {
            depth += (at(after) == "[") - (at(after) == "]");
            if (at(after) == "#" || (depth == 0 && isHidden(after)))
                return false;
        }
        const bool assigns = at(after) == "=" ? at(after + 1) != "="
                             : isPair(after, "<") || isPair(after, ">")
                                 ? at(after + 2) == "="
                                 : isAmong(at(after), {"+", "-", "*", "/", "%", "&", "|", "^"}) && at(after + 1) == "=";
        return !assigns && !steps(after) && !isHidden(after) && !steps(before - 1) && !isHidden(before) &&
               (at(before) != "&" || isPair(before - 1, "&"));
    }

    std::string m_fromOptions;
    Words m_tokens;
    std::set<std::string_view> m_macros;
    std::set<std::string_view> m_inMacros; ///< their names too
    bool m_macrosHaveArrays = false;
    bool m_isOpaque = false;
};

} // namespace

trace::Word onlyReadIn(std::string_view source, std::string_view options, std::string_view kernel, std::uint32_t count)
{
    return Uses(source, options).argumentsOf(kernel, count);
}

} // namespace clscope::recorder
