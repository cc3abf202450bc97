#include "trace/recorder/dead_branches.h"

namespace clscope::recorder {
namespace {

/// The words of a directive, without brackets; none for any other line.
Words directiveIn(std::string_view line)
{
    Words words;
    if (takeToken(line) == "#")
        for (std::string_view token; !(token = takeToken(line)).empty();)
            if (token != "(" && token != ")")
                words.push_back(token);
    return words;
}

bool isFalse(const Words& directive, const Names& defined)
{
    const bool testsOneWord = directive.size() == 2
                                  ? directive[0] == "if" || directive[0] == "ifdef"
                                  : directive.size() == 3 && directive[0] == "if" && directive[1] == "defined";
    if (!testsOneWord)
        return false;
    const auto word = directive.back();
    const bool isTheDrivers = word[0] == '_' || word.starts_with("cl_") || word.starts_with("CL_") || word == "true";
    return word == "0" || (word[0] >= 'A' && !isTheDrivers && !defined.contains(word));
}

} // namespace

std::string withoutDeadBranches(std::string_view source)
{
    std::vector<std::pair<std::string_view, Words>> lines;
    Names defined;
    for (auto rest = source; !rest.empty(); rest.remove_prefix(!rest.empty())) {
        const auto line = takeDirective(rest);
        const auto& words = lines.emplace_back(line, directiveIn(line)).second;
        if (words.size() > 1 && words[0] == "include")
            return std::string(source);
        if (words.size() > 1 && words[0] == "define")
            defined.emplace(words[1]);
    }
    std::string kept;
    int dead = 0; // conditions that are open in a dead branch, with its own
    for (const auto& [line, words] : lines) {
        const auto kind = words.empty() ? "" : words[0];
        if (dead > 0)
            dead += kind.starts_with("if") - (kind == "endif" || (dead == 1 && kind.starts_with("el")));
        else if (isFalse(words, defined))
            dead = 1;
        else
            kept.append(line) += '\n';
    }
    return kept;
}

} // namespace clscope::recorder
