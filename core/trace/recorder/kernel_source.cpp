#include "trace/recorder/kernel_source.h"

#include "trace/recorder/source_tokens.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

namespace clscope::recorder {
namespace {

using trace::Word;

/// Of the parameters that follow an opening bracket.
Word constParameters(std::string_view& text, std::uint32_t count, const Names& castAway)
{
    Word bits = 0;
    std::uint32_t place = 0;
    bool isConst = false;
    bool isPointer = false;
    for (auto token = takeToken(text); !token.empty() && token != "#" && token != "("; token = takeToken(text)) {
        isConst &= !(isPointer && castAway.contains(token));
        token.remove_prefix(token.starts_with("__") ? 2 : 0);
        if (token == "," || token == ")") {
            bits |= place < 64 ? Word{isConst && isPointer} << place : 0;
            ++place;
            isConst = isPointer = false;
            if (token == ")")
                return place == count ? bits : 0;
        }
        isConst |= (!isPointer && (token == "const" || token == "constant")) || token == "read_only";
        isPointer |= token == "*" || token == "read_only";
    }
    return 0;
}

/// Takes an expression, with the sign that ends it, and returns the names whose addresses it may hold. The operand of a
/// cast ends at the first operator.
Words takeExpression(std::string_view& text, bool isOperand = false)
{
    Words names;
    bool takesAddress = false;
    for (int depth = 0;;) {
        const auto token = takeToken(text);
        depth += (token == "(") - (token == ")");
        takesAddress |= token == "&";
        const bool isOperator = !isWord(token) && token != "(" && token != ")" && token != "&";
        if (token.empty() || token == ";" || token == "#" || depth < 0 ||
            (depth == 0 && (isOperand ? isOperator : token == ",")))
            return names;
        if (auto rest = text; isWord(token) && (takesAddress || takeToken(rest) != "["))
            names.push_back(token);
    }
}

/// The names that are cast to a pointer that is not const, by its own stars or by a typedef's.
Words castIn(std::string_view source)
{
    Words names;
    Names pointerTypes;
    bool isConst = false; // these three are of what follows the last opening bracket or semicolon
    bool isPointer = false;
    bool isTypedef = false;
    for (std::string_view before, token; !(token = takeToken(source)).empty(); before = token) {
        if (token == ";" && isTypedef && isPointer && !isConst)
            pointerTypes.emplace(before);
        if (auto operand = source; token == ")" && !isConst && (before == "*" || pointerTypes.contains(before)))
            std::ranges::copy(takeExpression(operand, true), std::back_inserter(names));
        const bool goesOn = token != "(" && token != ";";
        isConst = goesOn && (isConst || token == "const" || token.ends_with("constant"));
        isPointer = goesOn && (isPointer || token == "*");
        isTypedef = goesOn && (isTypedef || token == "typedef");
    }
    return names;
}

/// For each variable, and each parameter of a function or macro, the names that it may get an address from.
std::map<std::string_view, Words> originsIn(std::string_view source)
{
    std::map<std::string_view, Words> origins;
    std::map<std::pair<std::string_view, int>, Words> parameters, arguments;
    int braces = 0;
    for (std::string_view before, token; !(token = takeToken(source)).empty(); before = token) {
        braces += (token == "{") - (token == "}");
        auto rest = source;
        if (token == "=" && isWord(before) && !source.starts_with('='))
            std::ranges::copy(takeExpression(rest), std::back_inserter(origins[before]));
        for (int place = 0; token == "(" && isWord(before) && (place == 0 || rest.data()[-1] == ','); ++place) {
            const auto names = takeExpression(rest);
            std::ranges::copy(names, std::back_inserter(arguments[{before, place}]));
            if (braces == 0 && !names.empty())
                parameters[{before, place}].push_back(names.back());
            if (rest.empty())
                break;
        }
    }
    for (const auto& [slot, names] : parameters)
        for (const auto name : names)
            std::ranges::copy(arguments[slot], std::back_inserter(origins[name]));
    return origins;
}

struct Definition {
    Words names; ///< several, where #if or an attribute leaves that open
    std::set<std::string_view> words;
    bool isMacro = false;
    std::set<std::string> indices; ///< what stands in its square brackets

    /// `rest` is what follows the token.
    void take(std::string_view token, std::string_view rest)
    {
        words.insert(token);
        if (token != "[" || indices.size() > 1)
            return;
        std::string index(rest.substr(0, rest.find(']')));
        std::erase_if(index, [](char letter) { return letter <= ' '; });
        indices.insert(index);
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

Names castAwayIn(std::string_view source)
{
    Names names;
    auto pending = castIn(source);
    auto origins = originsIn(pending.empty() ? "" : source);
    while (!pending.empty()) {
        const auto name = pending.back();
        pending.pop_back();
        if (names.emplace(name).second)
            std::ranges::copy(origins[name], std::back_inserter(pending));
    }
    return names;
}

Word declaredIn(std::string_view source, std::string_view name, std::uint32_t count, const Names& castAway)
{
    std::optional<Word> bits;
    for (std::string_view before, token; !(token = takeToken(source)).empty(); before = token)
        if (token == name && (before == "void" || before == ")") && takeToken(source) == "(")
            bits = bits.value_or(~Word{0}) & constParameters(source, count, castAway);
    return bits.value_or(0);
}

Names kernelsUsing(std::string_view source, std::initializer_list<std::string_view> beginnings)
{
    if (std::ranges::none_of(beginnings, [&](std::string_view one) { return source.find(one) != source.npos; }))
        return {};
    return kernelsWhere(source, [&](const Definition& one) { return hasAWordLike(one, beginnings); });
}

Names kernelsThatCooperate(std::string_view source)
{
    return kernelsWhere(source, [](const Definition& one) {
        return one.indices.size() > 1 ||
               hasAWordLike(one, {"barrier", "work_group_", "sub_group_", "atomic_", "atom_", "read_image"});
    });
}

bool keepsVariables(std::string_view source)
{
    int depth = 0;
    bool isStatic = false; // these three are of the declaration under way
    bool isFixed = false;
    bool hasValue = false;
    for (std::string_view before, token; !(token = takeToken(source)).empty();) {
        if (token == "#") {
            takeDirective(source);
            continue;
        }
        depth = std::max(0, depth + (token == "{") - (token == "}"));
        isStatic |= depth > 0 && token == "static";
        if (depth == 0 || isStatic) {
            isFixed |= token == "typedef" || token == "const" || token.ends_with("constant");
            hasValue |= token == "=";
        }
        if (token == ";" && (depth == 0 || isStatic)) {
            if (!isFixed && (hasValue || isWord(before) || before == "]"))
                return true;
            isStatic = isFixed = hasValue = false;
        } else if (token == "{" && depth == 1 && before == ")" && !hasValue) { // a function's body
            isFixed = false;
        }
        before = token;
    }
    return false;
}

} // namespace clscope::recorder
