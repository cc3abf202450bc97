#include "trace/recorder/read_only_use.h"

#include "trace/recorder/plain_code.h"

namespace clscope::recorder {
namespace {

// Past these, a use counts as a write, so that no source can take long.
constexpr std::size_t mostPointers = 32;
constexpr std::size_t longestExpression = 256;

class Uses : PlainCode {
public:
    using PlainCode::PlainCode;

    ArgumentBits ofKernels() const
    {
        ArgumentBits kernels;
        std::set<std::string_view> otherWords;
        for (std::size_t place = 0; place < size(); ++place) {
            if (is(place, {"typedef", "struct", "union"}) && holdsAnArray(place))
                return {};
            if (!beginsAFunction(place - 1)) {
                otherWords.insert(at(place));
                continue;
            }
            const auto [names, body] = parametersAt(place + 2);
            if (!is(body, {"{", ";"})) {
                otherWords.insert(at(place));
                continue;
            }
            // Several definitions may stand under #if, and it must be so in all.
            auto& bits = kernels.try_emplace({std::string(at(place)), names.size()}, ~trace::Word{0}).first->second;
            const auto end = endOfBody(body);
            for (std::size_t i = 0; i < 64; ++i)
                if (i >= names.size() || names[i].empty() || !isOnlyRead(names[i], body, end))
                    bits &= ~(trace::Word{1} << i);
        }
        // A macro may make a kernel of that name too.
        std::erase_if(kernels, [&](const auto& one) {
            return otherWords.contains(one.first.first) || isInAMacro(one.first.first);
        });
        return kernels;
    }

private:
    bool isPair(std::size_t place, std::string_view sign) const { return at(place) == sign && at(place + 1) == sign; }
    bool steps(std::size_t place) const { return isPair(place, "+") || isPair(place, "-"); }
    bool isArrow(std::size_t place) const { return at(place) == "-" && at(place + 1) == ">"; }
    bool beginsAFunction(std::size_t place) const
    {
        return at(place) == "void" && isWord(at(place + 1)) && at(place + 2) == "(";
    }

    /// An element's array would be a pointer into the buffer.
    bool holdsAnArray(std::size_t place) const
    {
        for (int depth = 0; depth >= 0 && place < size() && !(depth == 0 && is(place, {";", "="})); ++place) {
            if (at(place) == "[" || hidesStructure(place))
                return true;
            depth += is(place, {"{", "("}) - is(place, {"}", ")"});
        }
        return false;
    }

    /// The place of a pointer's star, given that of its name.
    std::size_t starBefore(std::size_t name) const
    {
        while (is(name - 1, {"const", "restrict", "__restrict", "__restrict__"}))
            --name;
        return at(name - 1) == "*" ? name - 1 : size();
    }

    /// The pointers' names, with an empty one for each other parameter; and the place after them, if they are plain.
    std::pair<Words, std::size_t> parametersAt(std::size_t place) const
    {
        Words names;
        for (; at(place - 1) != ")"; ++place) {
            if (is(place, {"", "(", "[", "#"}) || hidesStructure(place))
                return {{}, size()};
            if (is(place, {",", ")"}))
                names.push_back(starBefore(place - 1) < size() ? at(place - 1) : "");
        }
        return {names, place};
    }

    /// Under #if, braces need not pair, so it is taken to last until the next kernel could begin.
    std::size_t endOfBody(std::size_t place) const
    {
        if (at(place) == ";")
            return place;
        for (int depth = 0; place < size() && (depth > 0 || !beginsAFunction(place)); ++place)
            depth += (at(place) == "{") - (at(place) == "}");
        return place;
    }

    bool isOnlyRead(std::string_view parameter, std::size_t body, std::size_t end) const
    {
        Words pointers{parameter};
        for (std::size_t next = 0; next < pointers.size(); ++next) {
            const auto name = pointers[next];
            if (isInAMacro(name) || next == mostPointers)
                return false;
            for (auto place = body; place < end; ++place) {
                if (at(place) != name || isDeclared(place))
                    continue;
                for (auto bracket = bracketAround(place); bracket < size(); bracket = bracketAround(bracket))
                    if (isHidden(bracket - 1))
                        return false;
                if (readsElement(place) || isLoadedFrom(place) || isMovedOn(place))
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
        const auto star = starBefore(place);
        return at(place + 1) == "=" && at(place + 2) != "=" && star < size() && isWord(at(star - 1)) &&
               is(star - 2, {"global", "__global", "const"});
    }

    bool isLoadedFrom(std::size_t place) const
    {
        const auto bracket = bracketAround(place);
        auto function = bracket < size() ? at(bracket - 1) : "";
        function = function.substr(0, function.find_last_not_of("0123456789") + 1);
        return at(place - 1) == "," && is(place + 1, {")", "+"}) &&
               (function == "vload" || function == "vload_half" || function == "vloada_half");
    }

    /// As in the statement "p += n;".
    bool isMovedOn(std::size_t place) const
    {
        if (!is(place - 1, {";", "{", "}"}) || at(place + 1) != "+" || at(place + 2) != "=")
            return false;
        auto end = place;
        while (end < place + longestExpression && !is(end, {";", "}"}) && !hidesStructure(end))
            ++end;
        return at(end) == ";";
    }

    /// Empty unless the name stands in a declaration's value that assigns nothing, and is passed to no function.
    std::string_view pointerDeclaredFrom(std::size_t place) const
    {
        for (auto bracket = bracketAround(place); bracket < size(); bracket = bracketAround(bracket))
            if (isWord(at(bracket - 1)))
                return {};
        const auto isArithmetic = [&](std::size_t one) {
            return std::max(one, place) - std::min(one, place) < longestExpression && !steps(one) &&
                   !hidesStructure(one) && (isWord(at(one)) || is(one, {"(", ")", "+", "-", "*", "/", "%"}));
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
        const bool isIndexed = at(place + 1) == "[" || isArrow(place + 1);
        if (!isIndexed && at(place - 1) != "*")
            return false;
        auto before = place - (isIndexed ? 1 : 2);
        while (at(before) == "(")
            --before;
        auto after = place + (isArrow(place + 1) ? 4 : 1);
        for (int depth = 0; after < size() && (depth > 0 || is(after, {"[", ")", "."}) || at(after - 1) == ".");
             ++after) {
            depth += (at(after) == "[") - (at(after) == "]");
            if (at(after) == "#" || (depth == 0 && isHidden(after)) || after > place + longestExpression)
                return false;
        }
        const bool assigns = at(after) == "=" ? at(after + 1) != "="
                             : isPair(after, "<") || isPair(after, ">")
                                 ? at(after + 2) == "="
                                 : is(after, {"+", "-", "*", "/", "%", "&", "|", "^"}) && at(after + 1) == "=";
        return !assigns && !steps(after) && !isHidden(after) && !steps(before - 1) && !isHidden(before) &&
               (at(before) != "&" || isPair(before - 1, "&")) && !(isArrow(place + 1) && isHidden(place + 3));
    }
};

} // namespace

ArgumentBits onlyReadIn(const CleanSource& source)
{
    return Uses(source).ofKernels();
}

} // namespace clscope::recorder
