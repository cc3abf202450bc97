#include "trace/recorder/kernel_effects.h"

#include "trace/recorder/dead_branches.h"

#include <array>
#include <map>
#include <utility>

namespace clscope::recorder {
namespace {

/// Whether the text goes on with an assignment, and then whether that keeps anything of the old value.
std::pair<bool, bool> assignmentIn(std::string_view text)
{
    const auto sign = text.substr(0, text.find('=') + 1);
    if (text.starts_with("++") || text.starts_with("--"))
        return {true, true};
    if (sign == "=")
        return {!text.starts_with("=="), false};
    return {sign == "<<=" || sign == ">>=" || (sign.size() == 2 && sign.find_first_of("+-*/%&|^") == 0), true};
}

/// What follows an element, past the further indices and members of it. The text starts within `depth` brackets.
std::string_view afterElement(std::string_view text, int depth)
{
    for (;;) {
        text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\n")));
        if (text.empty() || (depth == 0 && text[0] != '[' && text[0] != '.'))
            return text;
        const auto token = takeToken(text);
        depth += (token == "[") - (token == "]");
        if (depth == 0 && token == ".")
            takeToken(text);
    }
}

/// The array that a pointer's first value lies in: the first word, past any cast.
std::string_view baseIn(std::string_view value)
{
    for (std::string_view token; !(token = takeToken(value)).empty() && token != ";";) {
        const auto inBrackets = value.substr(0, value.find(')'));
        if (token == "(" && inBrackets.substr(0, inBrackets.find_last_not_of(' ') + 1).ends_with('*'))
            value.remove_prefix(inBrackets.size());
        else if (isWord(token))
            return token;
    }
    return {};
}

/// Whether a bare number is added to an id, or taken from it. `rest` is what follows the name of the id's function.
bool isShiftedId(const std::array<std::string_view, 3>& recent, std::string_view rest)
{
    const auto isNumber = [](std::string_view one) { return !one.empty() && one[0] > '0' && one[0] <= '9'; };
    rest.remove_prefix(std::min(rest.size(), rest.find(')') + 1));
    const auto sign = takeToken(rest);
    const auto number = takeToken(rest);
    return ((sign == "+" || sign == "-") && isNumber(number) && takeToken(rest) != "*") ||
           (recent[0] == "+" && isNumber(recent[1]) && recent[2] != "*");
}

/// The index of `*pointer`, which is whatever the pointer was given.
constexpr auto bare = "*";

struct ArrayUse {
    std::set<std::string> indices; ///< what stands in its square brackets; two tell enough
    bool isRead = false;
    bool isWritten = false;
    bool isDeclared = false; ///< with a length, or as a local parameter, so that it does not outlast a launch

    /// `after` is what follows the element.
    void take(std::string_view at, std::string_view after)
    {
        if (indices.size() < 2) {
            std::string index(at);
            std::erase_if(index, [](char letter) { return letter <= ' '; });
            indices.insert(index);
        }
        const auto [isAssigned, keepsTheOld] = assignmentIn(after.substr(0, 3));
        isWritten |= isAssigned;
        isRead |= !isAssigned || keepsTheOld;
    }
};

struct Definition {
    Words names; ///< several, where #if or an attribute leaves that open
    std::set<std::string_view> words;
    bool isMacro = false;
    bool shiftsItsId = false;
    std::map<std::string_view, ArrayUse> arrays;
    std::map<std::string_view, std::string_view> bases; ///< by pointer: the array that it was declared to point into
    std::array<std::string_view, 3> recent;             ///< tokens, the last first
    bool isOfLocalMemory = false;                       ///< the parameter that is being read

    /// `rest` is what follows the token.
    void take(std::string_view token, std::string_view rest)
    {
        words.insert(token);
        shiftsItsId |= token == "get_global_id" && isShiftedId(recent, rest);
        const auto& [last, before, earlier] = recent;
        const auto isOperand = [](std::string_view one) { return isWord(one) && one != "return" && one != "else"; };
        const auto isABase = [&](const auto& pointer) { return pointer.second.data() == last.data(); };
        if (token == "=" && !rest.starts_with('=') && isWord(last) && before == "*" && isOperand(earlier)) {
            bases[last] = baseIn(rest);
        } else if (token == "[") {
            // Where a pointer starts is an index, but no use of its array.
            auto& array = arrays[before == "&" && std::ranges::any_of(bases, isABase) ? "" : last];
            array.take(rest.substr(0, rest.find(']')), afterElement(rest, 1));
            const bool isCounted = before == earlier && (before == "+" || before == "-");
            const bool isHandedOn = before == "&" && (earlier == "(" || earlier == "," || earlier == "=");
            array.isWritten |= isCounted || isHandedOn;
            array.isDeclared |= isWord(last) && isOperand(before);
        } else if (last == "*" && bases.contains(token) && !isOperand(before)) {
            arrays[token].take(bare, afterElement(rest, 0));
        } else if (last == "*" && isWord(token) && !isOperand(before) && before != ")" && before != "]") {
            arrays[token].take("0", afterElement(rest, 0));
        }
        recent = std::array{token, last, before};
    }

    /// Of what stands before the body.
    void takeFromHead(std::string_view token, std::string_view before)
    {
        if (token == "," || token == ")")
            arrays[before].isDeclared |= std::exchange(isOfLocalMemory, false);
        isOfLocalMemory |= token == "local" || token == "__local";
    }

    /// With what is done through the pointers into each.
    std::map<std::string_view, ArrayUse> wholeArrays() const
    {
        std::map<std::string_view, ArrayUse> whole;
        for (const auto& [name, use] : arrays) {
            const auto base = bases.find(name);
            auto& array = whole[base == bases.end() ? name : base->second];
            for (const auto& index : use.indices)
                array.indices.insert(std::string(name) + ' ' + index);
            array.isRead |= use.isRead;
            array.isWritten |= use.isWritten;
            array.isDeclared |= use.isDeclared;
        }
        return whole;
    }
};

/// Functions and macros, and the words that stand outside them all.
std::pair<std::vector<Definition>, std::set<std::string_view>> definitionsIn(std::string_view source)
{
    std::vector<Definition> all;
    std::set<std::string_view> outermost;
    Definition function;
    int depth = 0;
    for (std::string_view before, token; !(token = takeToken(source)).empty(); before = token) {
        if (token == "#") {
            auto line = takeDirective(source);
            if (takeToken(line) != "define")
                continue;
            auto& macro = all.emplace_back(Definition{.names = {takeToken(line)}, .isMacro = true});
            while (!(token = takeToken(line)).empty())
                macro.take(token, line);
            continue;
        }
        if (depth > 0) {
            function.take(token, source);
        } else {
            function.takeFromHead(token, before);
            outermost.insert(token);
        }
        if (depth == 0 && token == "(" && isWord(before))
            function.names.push_back(before);
        else if (before == "void" && isWord(token))
            function.names.push_back(token);
        depth = std::max(0, depth + (token == "{") - (token == "}"));
        if (depth == 0 && (token == "}" || token == ";"))
            all.push_back(std::exchange(function, {}));
    }
    all.push_back(function);
    return {all, outermost};
}

bool hasAWordLike(const Definition& definition, std::initializer_list<std::string_view> beginnings)
{
    return std::ranges::any_of(definition.words, [&](std::string_view word) {
        return std::ranges::any_of(beginnings, [&](std::string_view one) { return word.starts_with(one); });
    });
}

template <class Holds>
Names kernelsWhere(std::string_view source, Holds holds)
{
    Names found;
    auto [pending, outermost] = definitionsIn(source);
    const auto uses = [&](const Definition& one) {
        const bool does =
            holds(one) || std::ranges::any_of(one.words, [&](std::string_view word) { return found.contains(word); });
        for (const auto name : does ? one.names : Words())
            found.emplace(name);
        if (does && one.isMacro && outermost.contains(one.names.front()))
            found.emplace();
        return does;
    };
    while (std::erase_if(pending, uses) > 0) {
    }
    return found;
}

Names kernelsThatReadTheirOutput(std::string_view source, std::size_t leastIndices)
{
    return kernelsWhere(source, [&](const Definition& one) {
        return std::ranges::any_of(one.wholeArrays(), [&](const auto& entry) {
            const auto& [name, array] = entry;
            return isWord(name) && array.indices.size() >= leastIndices && array.isRead && array.isWritten &&
                   !array.isDeclared;
        });
    });
}

} // namespace

Names kernelsThatPrint(std::string_view source)
{
    if (source.find("printf") == source.npos)
        return {};
    return kernelsWhere(withoutDeadBranches(source),
                        [](const Definition& one) { return hasAWordLike(one, {"printf"}); });
}

Names kernelsThatCooperate(std::string_view source)
{
    return kernelsWhere(source, [](const Definition& one) {
        std::set<std::string> indices;
        for (const auto& [name, array] : one.arrays)
            indices.insert(array.indices.begin(), array.indices.end());
        return indices.size() - indices.count(bare) > 1 || one.shiftsItsId ||
               hasAWordLike(one, {"barrier", "work_group_", "sub_group_", "atomic_", "atom_", "read_image"});
    });
}

Names kernelsThatFeedThemselves(std::string_view source)
{
    return kernelsThatReadTheirOutput(source, 2);
}

Names kernelsThatUpdate(std::string_view source)
{
    return kernelsThatReadTheirOutput(source, 1);
}

} // namespace clscope::recorder
