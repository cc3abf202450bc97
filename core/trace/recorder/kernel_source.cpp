#include "trace/recorder/kernel_source.h"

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
