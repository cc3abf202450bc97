#include "kernel/setup/expression.h"

#include "model/errors.h"
#include "model/formatted.h"

#include <charconv>
#include <cmath>
#include <utility>

namespace clscope {
namespace {

constexpr std::size_t longestExpression = 200;

struct Evaluator {
    std::string_view whole;
    const Numbers& values;
    bool dividesAsC = false;
    std::string_view rest = trimmed(whole);

    [[noreturn]] void refuse(std::string_view cause) const
    {
        throw InputError(formatted(
            "\"{}\" {}. Use numbers with a decimal point, + - * / %, brackets, ceil and floor, and these names: {}.",
            oneLine(whole.substr(0, 60)), cause, join(mapped(values, [](const auto& entry) { return entry.first; }))));
    }

    void skip(std::size_t count) { rest = trimmed(rest.substr(count)); }

    bool take(std::string_view symbol)
    {
        const bool found = rest.starts_with(symbol);
        skip(found ? symbol.size() : 0);
        return found;
    }

    double factor()
    {
        if (take("-"))
            return -factor();
        if (take("!"))
            return factor() == 0;
        for (const std::string_view function : {"ceil", "floor"})
            if (rest.starts_with(function) && trimmed(rest.substr(function.size())).starts_with('(') &&
                take(function)) {
                const bool outside = std::exchange(dividesAsC, false);
                const double value = factor();
                dividesAsC = outside;
                return function == "ceil" ? std::ceil(value) : std::floor(value);
            }
        if (take("(")) {
            const double value = disjunction();
            if (!take(")"))
                refuse("lacks a closing bracket");
            return value;
        }
        const std::string name(rest.substr(0, rest.find_first_of("+-*/%()<>=!&| \t")));
        if (const auto found = values.find(name); found != values.end()) {
            skip(name.size());
            return found->second;
        }
        double number = 0;
        const bool hexadecimal = rest.starts_with("0x");
        const auto [end, error] =
            std::from_chars(rest.data() + (hexadecimal ? 2 : 0), rest.data() + rest.size(), number,
                            hexadecimal ? std::chars_format::hex : std::chars_format::general);
        if (error != std::errc())
            refuse(name.empty() ? "is incomplete" : "has the unknown name " + oneLine(name));
        skip(static_cast<std::size_t>(end - rest.data()));
        take("f") || take("u"); // as in OpenCL C
        return number;
    }

    double product()
    {
        for (double value = factor();;)
            if (take("*"))
                value *= factor();
            else if (take("/"))
                value = dividesAsC ? std::trunc(value / factor()) : value / factor();
            else if (take("%"))
                value = std::fmod(value, factor());
            else
                return value;
    }

    double sum()
    {
        for (double value = product();;)
            if (take("+"))
                value += product();
            else if (take("-"))
                value -= product();
            else
                return value;
    }

    double comparison()
    {
        const double left = sum();
        if (!std::isfinite(left))
            return left;
        return take("<=")                ? left <= sum()
               : take(">=")              ? left >= sum()
               : take("<")               ? left < sum()
               : take(">")               ? left > sum()
               : take("==") || take("=") ? left == sum()
               : take("!=")              ? left != sum()
                                         : left;
    }

    double conjunction()
    {
        double value = comparison();
        while (take("&&") || take("and "))
            value = comparison() != 0 && value != 0;
        return value;
    }

    double disjunction()
    {
        double value = conjunction();
        while (take("||") || take("or "))
            value = conjunction() != 0 || value != 0;
        return value;
    }
};

} // namespace

double evaluate(std::string_view expression, const Numbers& values)
{
    Evaluator evaluator{expression, values};
    if (expression.size() > longestExpression)
        evaluator.refuse(formatted("is longer than the limit of {} characters", longestExpression));
    const double value = evaluator.disjunction();
    if (!evaluator.rest.empty())
        evaluator.refuse(formatted("cannot be read from \"{}\" on", oneLine(evaluator.rest)));
    if (!std::isfinite(value))
        evaluator.refuse("has no finite value");
    return value;
}

std::string roundingHint(const std::string& expression, const Numbers& values)
{
    const double count = std::ceil(evaluate(expression, values));
    const double inC = Evaluator{expression, values, true}.disjunction();
    return count == inC || !std::isfinite(inC)
               ? ""
               : formatted(" {} is {}, where C gives {}, for / keeps its fraction. Write floor(a/b) to round down, and "
                           "ceil(n/local)*local to round up to whole work-groups.",
                           oneLine(expression), count, inC);
}

} // namespace clscope
