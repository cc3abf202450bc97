// How much of the processors other programs take, and other guests of the same machine.
#pragma once

#include <optional>

namespace clscope {

/// As a share of those that this process may run on. Linux counts in ticks, so it is of the last stretch between two
/// calls that was long enough to count. Nothing before the first has ended.
std::optional<double> otherWorkShare();

} // namespace clscope
