// What the words of each kind of record mean, by the table that the file itself carries.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

struct Layout {
    std::optional<Function> function;     ///< none for one that only a later release knows
    std::array<std::int8_t, 128> words{}; ///< by letter: one more than its place, or 0
    std::uint8_t commandPart = 0;
    bool enqueues = false;
};

/// By the kind of record.
using Layouts = std::vector<Layout>;

extern const std::string_view tableOfVersionOne;
/// A word for each function: NAME:LETTERS, with a + if a command's part follows.
std::string functionTable();
Layouts layoutsOf(std::string_view table);

} // namespace clscope::trace
