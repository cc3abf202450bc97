#include "trace/recorder/const_arguments.h"

#include "trace/recorder/program_sources.h"
#include "trace/recorder/thread.h"

#include <map>
#include <mutex>
#include <optional>

namespace clscope::recorder {
namespace {

struct Declarations {
    std::mutex mutex;
    std::map<Word, std::map<std::string, Word>> byProgram;
};

std::optional<Word> toldByDriver(cl_kernel kernel, cl_uint count)
{
    const auto query = REAL(clGetKernelArgInfo);
    Word bits = 0;
    for (cl_uint i = 0; i < std::min(count, 64U); ++i) {
        cl_kernel_arg_type_qualifier qualifier = 0;
        if (!query ||
            query(kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifier, &qualifier, nullptr) != CL_SUCCESS)
            return {};
        const auto access = ask<cl_kernel_arg_access_qualifier>(query, kernel, i, CL_KERNEL_ARG_ACCESS_QUALIFIER);
        bits |= Word{qualifier & CL_KERNEL_ARG_TYPE_CONST || access == CL_KERNEL_ARG_ACCESS_READ_ONLY} << i;
    }
    return bits;
}

bool isInWord(char letter)
{
    return letter == '_' || (letter >= '0' && letter <= '9') || ((letter | 32) >= 'a' && (letter | 32) <= 'z');
}

/// Takes the next word or sign off the text, past comments. Empty at the end.
std::string_view takeToken(std::string_view& text)
{
    const auto skipPast = [&](std::string_view mark) {
        text.remove_prefix(std::min(text.size() - mark.size(), text.find(mark, 2)) + mark.size());
    };
    for (;;) {
        text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
        if (!text.starts_with("//") && !text.starts_with("/*"))
            break;
        skipPast(text[1] == '/' ? "\n" : "*/");
    }
    const auto word = static_cast<std::size_t>(std::ranges::find_if_not(text, isInWord) - text.begin());
    const auto token = text.substr(0, std::max<std::size_t>(1, word));
    text.remove_prefix(token.size());
    return token;
}

/// Of the parameters that follow an opening bracket.
Word constParameters(std::string_view& text, cl_uint count)
{
    Word bits = 0;
    cl_uint place = 0;
    bool isConst = false;
    bool isPointer = false;
    for (auto token = takeToken(text); !token.empty() && token != "#" && token != "("; token = takeToken(text)) {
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
Word declaredIn(std::string_view source, std::string_view name, cl_uint count)
{
    std::optional<Word> bits;
    for (std::string_view before, token; !(token = takeToken(source)).empty(); before = token)
        if (token == name && (before == "void" || before == ")") && takeToken(source) == "(")
            bits = bits.value_or(~Word{0}) & constParameters(source, count);
    return bits.value_or(0);
}

} // namespace

Word constArguments(cl_kernel kernel, cl_program program, const std::string& name)
{
    auto& known = ofProcess<Declarations>();
    const std::lock_guard lock(known.mutex);
    const auto [entry, isNew] = known.byProgram[reinterpret_cast<Word>(program)].try_emplace(name);
    if (isNew) {
        const auto count = ask<cl_uint>(REAL(clGetKernelInfo), kernel, CL_KERNEL_NUM_ARGS);
        const auto told = toldByDriver(kernel, count);
        entry->second = told ? *told : declaredIn(sourceOf(program), name, count);
    }
    return entry->second;
}

void forgetDeclarations(Word program)
{
    auto& known = ofProcess<Declarations>();
    const std::lock_guard lock(known.mutex);
    known.byProgram.erase(program);
}

} // namespace clscope::recorder
