// Habits in words: the evidence for each, and the advice.
#pragma once

#include "model/formatted.h"
#include "trace/rules/rule.h"

namespace clscope::trace {

struct Remedy {
    const char* code;
    const char* title;
    std::string fix;               ///< with whatever condition the trace cannot check
    const char* proviso = nullptr; ///< that condition in short, as the snippet's first comment; unless the code says it
};

Remedy remedyFor(Pattern pattern);
/// With OpenCL's names as that language has them.
std::string adviceIn(Language language, std::string advice);

struct CaveatWords {
    const char* sentences;
    const char* proviso = nullptr; ///< as in a remedy
};
CaveatWords wordsFor(Caveat caveat);

/// What following a habit's remedy must keep.
struct Conditions {
    std::string text; ///< sentences that each start with a space
    Strings provisos; ///< those that the code cannot show, in short, as its first comments
    std::set<Caveat> caveats;
};
Conditions conditionsOf(const Facts& facts, const Habit& habit);
/// The remedy's code, in the form that keeps its conditions, as far as a few lines can.
std::string snippetFor(const Facts& facts, const Habit& habit, const Conditions& conditions, Language language);
/// All of a finding but its saving.
Finding findingOf(const Facts& facts, const Habit& habit);

/// "12,345"
std::string countText(std::uint64_t count);
/// "12,345 launches"
std::string many(std::uint64_t count, std::string_view noun);

} // namespace clscope::trace
