// How much of the processors other programs take, and other guests of the same machine.
#pragma once

#include <chrono>
#include <optional>

namespace clscope {

/// From when it is made. This process's own work includes that of the children which it has waited for.
class OtherWork {
public:
    OtherWork();

    /// Of the processors that this process may run on. Linux counts in ticks, so nothing until there are enough.
    std::optional<double> share() const;

private:
    std::chrono::steady_clock::time_point m_time = std::chrono::steady_clock::now();
    double m_ticks = 0; ///< that others had taken by then
    int m_processors = 0;
};

/// That share, in the last stretch between two calls that was long enough. Nothing before the first has ended.
std::optional<double> otherWorkShare();

} // namespace clscope
