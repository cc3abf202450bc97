// Where a habit is, in words: its line, the lines that lead there, its ranks and its phase.
#pragma once

#include "trace/rules/rule.h"

namespace clscope::trace {

/// Of the places in one sentence.
inline constexpr std::size_t mostNamed = 3;

/// With the call's name, where there is no line to tell it by.
std::string placeText(const Trace& trace, Index call);
// These three give sentences that each start with a space.
std::string surroundingsOf(const Facts& facts, const Habit& habit, bool withItsLoop);
/// Of its waits, where their line is in a helper that several others call.
std::string callersThatStay(const Trace& trace, const Habit& habit);
std::string ranksOf(const Trace& trace, const Habit& habit);
std::string phaseOf(const Facts& facts, const Habit& habit);

} // namespace clscope::trace
