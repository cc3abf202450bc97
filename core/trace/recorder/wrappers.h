// The body of every function that the program calls in place of the loader's.
#pragma once

#include "trace/recorder/call_sites.h"

#include <cstdarg>

namespace clscope::recorder {

/// Like `intercept` in call.h, which the exported functions cannot include: it declares them with their real types.
using Interceptor = Word (*)(Function function, void* real, std::array<Word, mostArguments>& arguments, Caller caller);
/// By function.
extern const std::array<Interceptor, functionCount> interceptors;

/// On x86-64 a variadic function finds integers and pointers just where a caller with the real prototype puts them.
[[gnu::always_inline]] inline Word interceptList(Function function, void* real, Word first, std::va_list rest,
                                                 Caller caller)
{
    std::array<Word, mostArguments> arguments; // not cleared, which would cost more than all the rest of this
    arguments[0] = first;
    const std::size_t count = infoOf(function).arity;
    for (std::size_t i = 1; i < count; ++i)
        arguments[i] = va_arg(rest, Word);
    return interceptors[static_cast<std::size_t>(function)](function, real, arguments, caller);
}

} // namespace clscope::recorder

/// For a function declared as `Word name(Word first, ...)`.
#define WRAPPER_BODY(function, real)                                                                                   \
    std::va_list rest;                                                                                                 \
    va_start(rest, first);                                                                                             \
    const Caller caller{static_cast<const Word*>(__builtin_frame_address(0)) + 1,                                      \
                        reinterpret_cast<Word>(__builtin_return_address(0))};                                          \
    const Word returned = interceptList(function, real, first, rest, caller);                                          \
    va_end(rest);                                                                                                      \
    return returned;
