// fmt::format, with its machinery compiled once rather than in every file that uses it.
#pragma once

#include <fmt/format.h>

namespace clscope {

std::string formattedFrom(fmt::string_view pattern, fmt::format_args arguments);

template <class... Arguments>
std::string formatted(fmt::format_string<Arguments...> pattern, Arguments&&... arguments)
{
    return formattedFrom(pattern, fmt::make_format_args(arguments...));
}

} // namespace clscope
