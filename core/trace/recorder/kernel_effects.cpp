#include "trace/recorder/kernel_effects.h"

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

/// What follows an element, past the further indices and members of it.
std::string_view afterElement(std::string_view text)
{
    for (int depth = 1;;) {
        text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\n")));
        if (text.empty() || (depth == 0 && text[0] != '[' && text[0] != '.'))
            return text;
        const auto token = takeToken(text);
        depth += (token == "[") - (token == "]");
        if (depth == 0 && token == ".")
            takeToken(text);
    }
}

struct ArrayUse {
    std::set<std::string> indices; ///< what stands in its square brackets; two tell enough
    bool isRead = false;
    bool isWritten = false;
    bool isDeclared = false; ///< with a length, so that it is private or local
};

struct Definition {
    Words names; ///< several, where #if or an attribute leaves that open
    std::set<std::string_view> words;
    bool isMacro = false;
    std::map<std::string_view, ArrayUse> arrays;
    std::array<std::string_view, 3> recent; ///< tokens, the last first

    /// `rest` is what follows the token.
    void take(std::string_view token, std::string_view rest)
    {
        words.insert(token);
        if (token == "[")
            takeElement(arrays[recent[0]], rest);
        recent = {token, recent[0], recent[1]};
    }

    void takeElement(ArrayUse& array, std::string_view rest) const
    {
        if (array.indices.size() < 2) {
            std::string index(rest.substr(0, rest.find(']')));
            std::erase_if(index, [](char letter) { return letter <= ' '; });
            array.indices.insert(index);
        }
        const auto& [name, before, earlier] = recent;
        const auto [isAssigned, keepsTheOld] = assignmentIn(afterElement(rest).substr(0, 3));
        const bool isCounted = before == earlier && (before == "+" || before == "-");
        const bool isHandedOn = before == "&" && (earlier == "(" || earlier == "," || earlier == "=");
        array.isWritten |= isAssigned || isCounted || isHandedOn;
        array.isRead |= !isAssigned || keepsTheOld;
        array.isDeclared |= isWord(name) && isWord(before) && before != "return" && before != "else";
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
        if (depth > 0)
            function.take(token, source);
        else
            outermost.insert(token);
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

} // namespace

Names kernelsUsing(std::string_view source, std::initializer_list<std::string_view> beginnings)
{
    if (std::ranges::none_of(beginnings, [&](std::string_view one) { return source.find(one) != source.npos; }))
        return {};
    return kernelsWhere(source, [&](const Definition& one) { return hasAWordLike(one, beginnings); });
}

Names kernelsThatCooperate(std::string_view source)
{
    return kernelsWhere(source, [](const Definition& one) {
        std::set<std::string> indices;
        for (const auto& [name, array] : one.arrays)
            indices.insert(array.indices.begin(), array.indices.end());
        return indices.size() > 1 ||
               hasAWordLike(one, {"barrier", "work_group_", "sub_group_", "atomic_", "atom_", "read_image"});
    });
}

Names kernelsThatFeedThemselves(std::string_view source)
{
    return kernelsWhere(source, [](const Definition& one) {
        return std::ranges::any_of(one.arrays, [](const auto& entry) {
            const auto& [name, array] = entry;
            return isWord(name) && array.indices.size() > 1 && array.isRead && array.isWritten && !array.isDeclared;
        });
    });
}

} // namespace clscope::recorder
