// Arithmetic on named values, such as "n / 4 + 1".
#pragma once

#include "model/catalogue.h"

namespace clscope {

/// Numbers, names, brackets, + - * / %, and comparisons and logic as in C, which give 1 or 0.
/// Throws InputError, naming the cause and the names that there are.
double evaluate(std::string_view expression, const Numbers& values);

/// Empty unless whole-number division, as in C, would make it another count. It begins with a space.
std::string roundingHint(const std::string& expression, const Numbers& values);

} // namespace clscope
