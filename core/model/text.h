// Small string and list helpers. Case folding is ASCII only, so no locale changes a result.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace clscope {

using Strings = std::vector<std::string>;

std::string lowered(std::string_view text);
/// Without the white space at either end, no-break spaces included.
std::string_view trimmed(std::string_view text);
/// The pieces between separators, empty ones included.
Strings split(std::string_view text, char separator);
Strings words(std::string_view text);
std::string join(const Strings& pieces, std::string_view separator = ", ");
std::string replaced(std::string_view text, std::string_view from, std::string_view to);
/// "a, b and c"
std::string sentenceList(const Strings& pieces);
/// "1 point", "2 points"
std::string counted(std::size_t count, std::string_view noun);
/// Control characters become spaces, so that a driver's text cannot steer a terminal or break a table.
std::string oneLine(std::string_view text);
/// A name as C allows it.
bool isIdentifier(std::string_view text);

/// One word for a POSIX shell.
std::string shellQuoted(std::string_view text);

template <class Range, class Value>
bool contains(const Range& range, const Value& value)
{
    return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

/// The first element whose member equals the value, or null.
template <class Range, class Member, class Value>
auto findBy(Range& range, Member member, const Value& value) -> decltype(&*std::begin(range))
{
    for (auto& item : range)
        if (std::invoke(member, item) == value)
            return &item;
    return nullptr;
}

template <class Range, class Function>
auto mapped(const Range& range, Function function)
{
    std::vector<std::decay_t<decltype(std::invoke(function, *std::begin(range)))>> result;
    for (const auto& item : range)
        result.push_back(std::invoke(function, item));
    return result;
}

template <class Item>
void addOnce(std::vector<Item>& list, const std::type_identity_t<Item>& item)
{
    if (!contains(list, item))
        list.push_back(item);
}

template <class Item>
void append(std::vector<Item>& list, const std::vector<Item>& more)
{
    list.insert(list.end(), more.begin(), more.end());
}

} // namespace clscope
