#include "trace/replay/calendar.h"

namespace clscope::trace {
namespace {

/// Times are sums of rounded lengths, so a stretch may seem a little too short for what really fitted.
constexpr double rounding = 100;
/// Past so many gaps that are too short, a command goes to the end, which bounds the search.
constexpr int mostGapsTried = 64;
/// Before the last so many, the engine counts as taken.
constexpr std::size_t mostStretches = 1 << 18;

} // namespace

Calendar::Booking Calendar::book(double earliest, double length, Index command)
{
    Booking booking{earliest, none};
    auto next = !m_taken.empty() && m_taken.rbegin()->first <= earliest ? m_taken.end() : m_taken.upper_bound(earliest);
    for (int tried = 0;; ++tried) {
        if (next != m_taken.begin() && std::prev(next)->second.end > booking.start)
            booking = {std::prev(next)->second.end, std::prev(next)->second.last};
        if (next == m_taken.end() || booking.start + length <= next->first + rounding)
            break;
        next = tried < mostGapsTried ? std::next(next) : m_taken.end();
    }
    const Taken taken{booking.start + length, command};
    if (next != m_taken.begin() && std::prev(next)->second.end + rounding >= booking.start)
        std::prev(next)->second = taken;
    else
        m_taken.emplace_hint(next, booking.start, taken);
    if (m_taken.size() > mostStretches) {
        m_taken.erase(m_taken.begin());
        auto first = m_taken.extract(m_taken.begin());
        first.key() = 0;
        m_taken.insert(m_taken.begin(), std::move(first));
    }
    return booking;
}

Calendar::Booking Calendar::bookInPieces(double earliest, double length, Index command)
{
    double from = earliest;
    double left = length;
    Index behind = none;
    for (auto next = m_taken.upper_bound(earliest);; ++next) {
        if (next != m_taken.begin() && std::prev(next)->second.end > from)
            std::tie(from, behind) = std::tie(std::prev(next)->second.end, std::prev(next)->second.last);
        if (next == m_taken.end() || from + left <= next->first + rounding)
            break;
        left -= std::max(0.0, next->first - from);
        from = std::max(from, next->first);
    }
    book(from, left, command);
    if (left < length)
        takeWhatIsFree(earliest, from);
    return {from + left - length, behind};
}

void Calendar::takeWhatIsFree(double from, double to)
{
    const auto after = m_taken.upper_bound(to + rounding);
    if (after == m_taken.begin())
        return;
    const auto last = std::prev(after)->second;
    auto first = m_taken.upper_bound(from);
    if (first != m_taken.begin() && std::prev(first)->second.end + rounding >= from)
        from = (--first)->first;
    if (first != after)
        m_taken.emplace_hint(m_taken.erase(first, after), from, last);
}

} // namespace clscope::trace
