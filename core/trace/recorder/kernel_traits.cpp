#include "trace/recorder/kernel_traits.h"

#include "trace/recorder/program_sources.h"
#include "trace/recorder/thread.h"

#include <map>
#include <mutex>
#include <optional>
#include <set>

namespace clscope::recorder {
namespace {

using Names = std::set<std::string, std::less<>>;

struct KnownProgram {
    bool discardsConst = false; ///< the compiler has warned of that
    std::optional<std::string> source;
    Names castAway; ///< what is cast to a pointer that is not const
    Names printing; ///< the words in the head of each kernel that prints; "" if any other code does
    std::map<std::string, KernelTraits> kernels;
};

struct KnownPrograms {
    std::mutex mutex;
    std::map<Word, KnownProgram> byHandle;
};

std::optional<Word> toldByDriver(cl_kernel kernel, cl_uint count, const Names& castAway)
{
    const auto query = REAL(clGetKernelArgInfo);
    Word bits = 0;
    for (cl_uint i = 0; i < std::min(count, 64U); ++i) {
        cl_kernel_arg_type_qualifier qualifier = 0;
        if (!query ||
            query(kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifier, &qualifier, nullptr) != CL_SUCCESS)
            return {};
        const auto access = ask<cl_kernel_arg_access_qualifier>(query, kernel, i, CL_KERNEL_ARG_ACCESS_QUALIFIER);
        const bool isConst =
            qualifier & CL_KERNEL_ARG_TYPE_CONST && !castAway.contains(askText(query, kernel, i, CL_KERNEL_ARG_NAME));
        bits |= Word{isConst || access == CL_KERNEL_ARG_ACCESS_READ_ONLY} << i;
    }
    return bits;
}

bool isInWord(char letter)
{
    return letter == '_' || (letter >= '0' && letter <= '9') || ((letter | 32) >= 'a' && (letter | 32) <= 'z');
}

/// Takes the next word or sign off the text, past comments and strings. Empty at the end.
std::string_view takeToken(std::string_view& text)
{
    const auto skipPast = [&](std::string_view mark) {
        text.remove_prefix(std::min(text.size() - mark.size(), text.find(mark, mark.size())) + mark.size());
    };
    for (;;) {
        text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
        if (!text.starts_with("//") && !text.starts_with("/*") && !text.starts_with('"'))
            break;
        skipPast(text[0] == '"' ? "\"" : text[1] == '/' ? "\n" : "*/");
    }
    const auto word = static_cast<std::size_t>(std::ranges::find_if_not(text, isInWord) - text.begin());
    const auto token = text.substr(0, std::max<std::size_t>(1, word));
    text.remove_prefix(token.size());
    return token;
}

/// Of the parameters that follow an opening bracket.
Word constParameters(std::string_view& text, cl_uint count, const Names& castAway)
{
    Word bits = 0;
    cl_uint place = 0;
    bool isConst = false;
    bool isPointer = false;
    for (auto token = takeToken(text); !token.empty() && token != "#" && token != "("; token = takeToken(text)) {
        isConst &= !(isPointer && castAway.contains(token));
        token.remove_prefix(token.starts_with("__") ? 2 : 0);
        if (token == "," || token == ")") {
            bits |= place < 64 ? Word{isConst && isPointer} << place : 0;
            ++place;
            isConst = isPointer = false;
            if (token == ")")
                return place == count ? bits : 0;
        }
        isConst |= (!isPointer && (token == "const" || token == "constant")) || token == "read_only";
        isPointer |= token == "*" || token == "read_only";
    }
    return 0;
}

/// Several declarations may stand under #if. An argument must be const in all.
Word declaredIn(std::string_view source, std::string_view name, cl_uint count, const Names& castAway)
{
    std::optional<Word> bits;
    for (std::string_view before, token; !(token = takeToken(source)).empty(); before = token)
        if (token == name && (before == "void" || before == ")") && takeToken(source) == "(")
            bits = bits.value_or(~Word{0}) & constParameters(source, count, castAway);
    return bits.value_or(0);
}

Names castAwayIn(std::string_view source)
{
    Names names;
    bool isConst = false; // of what follows the last opening bracket
    for (std::string_view before, token; !(token = takeToken(source)).empty(); before = token) {
        isConst = token != "(" && (isConst || token == "const" || token.ends_with("constant"));
        if (before != "*" || token != ")" || isConst)
            continue;
        auto operand = source;
        auto name = takeToken(operand);
        while (name == "(" || name == "&")
            name = takeToken(operand);
        if (!name.empty() && isInWord(name.front()))
            names.emplace(name);
    }
    return names;
}

Names printingIn(std::string_view source)
{
    Names printing;
    Names head;
    int depth = 0;
    for (std::string_view token; !(token = takeToken(source)).empty();) {
        depth += (token == "{") - (token == "}");
        if (depth == 0 && (token == "}" || token == ";"))
            head.clear();
        else if (depth == 0)
            head.emplace(token);
        if (token == "printf" && depth > 0 && (head.contains("kernel") || head.contains("__kernel")))
            printing.insert(head.begin(), head.end());
        else if (token == "printf")
            printing.emplace();
    }
    return printing;
}

} // namespace

KernelTraits traitsOf(cl_kernel kernel, cl_program program, const std::string& name)
{
    auto& all = ofProcess<KnownPrograms>();
    const std::lock_guard lock(all.mutex);
    auto& known = all.byHandle[reinterpret_cast<Word>(program)];
    const auto [entry, isNew] = known.kernels.try_emplace(name);
    if (!isNew)
        return entry->second;
    if (!known.source) {
        known.source = sourceOf(program);
        known.castAway = castAwayIn(*known.source);
        known.printing = known.source->find("printf") == std::string::npos ? Names() : printingIn(*known.source);
    }
    const auto count = ask<cl_uint>(REAL(clGetKernelInfo), kernel, CL_KERNEL_NUM_ARGS);
    const auto told = toldByDriver(kernel, count, known.castAway);
    return entry->second = {known.discardsConst ? 0
                            : told              ? *told
                                                : declaredIn(*known.source, name, count, known.castAway),
                            known.printing.contains(name) || known.printing.contains("")};
}

void forgetTraits(Word program, std::string_view log)
{
    auto& all = ofProcess<KnownPrograms>();
    const std::lock_guard lock(all.mutex);
    all.byHandle[program] = {.discardsConst = log.find("discard") != std::string_view::npos};
}

} // namespace clscope::recorder
