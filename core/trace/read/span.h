// Times and stretches of time in a trace.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace clscope::trace {

/// Nanoseconds since the program was started.
using Time = std::int64_t;
/// A place in one of a Trace's lists.
using Index = std::uint32_t;
inline constexpr Index none = ~Index{0};
/// Also the longest that a trace can be: 39 hours.
inline constexpr Time never = (Time{1} << 47) - 1;

constexpr double inSeconds(Time time)
{
    return static_cast<double>(time) * 1e-9;
}

struct Span {
    Time from = 0;
    Time to = never;

    Time length() const { return to - from; }
    /// Negative if they lie apart.
    Time overlap(const Span& other) const { return std::min(to, other.to) - std::max(from, other.from); }
    bool operator==(const Span&) const = default;
};

/// What a summary is about: a span, or the instances of a marked range. As a Span it is all that lies between its ends.
struct Scope : Span {
    Scope(const Span& whole = {}) : Span(whole) {}
    /// They may overlap.
    explicit Scope(std::vector<Span> instances);

    /// These three leave out what lies between the pieces.
    Time length() const { return m_pieces.empty() ? Span::length() : m_before.back(); }
    Time overlap(const Span& other) const
    {
        return m_pieces.empty() ? Span::overlap(other) : lengthBefore(other.to) - lengthBefore(other.from);
    }
    bool holds(Time time) const { return overlap({time, time + 1}) > 0; }
    /// Of a call. A range on one thread says nothing of what another calls meanwhile.
    bool holds(Time start, Time thread) const
    {
        return holds(start) && (threads.empty() || std::ranges::binary_search(threads, thread));
    }

    std::string name;           ///< of its phase, if it is one
    bool isMarked = false;      ///< by the program. Its commands are those that it enqueued, whenever they ran.
    std::vector<Index> threads; ///< in order; none for all

private:
    Time lengthBefore(Time time) const;

    std::vector<Span> m_pieces;
    std::vector<Time> m_before; ///< the length of the pieces before each, and then of all
};

} // namespace clscope::trace
