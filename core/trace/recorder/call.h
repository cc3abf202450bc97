// One call of the program's, on its way through the recorder.
#pragma once

#include "trace/recorder/loader.h"
#include "trace/recorder/thread.h"

namespace clscope::recorder {

struct Call {
    // As an aggregate it would be cleared whole first, which costs a sixth of all that we add to a call.
    Call(const FunctionInfo& called, void* function, Arguments& given, Thread& caller)
        : info(called), real(function), arguments(given), thread(caller)
    {
    }

    const FunctionInfo& info;
    void* real;
    Arguments& arguments;
    Thread& thread;
    std::uint32_t site = 0;
    std::array<Word, 2> hashesBefore{};             ///< of data that is gone after the call
    Word* record = nullptr;                         ///< null once the recording has stopped
    std::atomic<std::uint64_t>* duration = nullptr; ///< gets its command's, once that is known
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    Word returned = 0;
    cl_int status = CL_SUCCESS;

    /// The argument of a letter in the signature; 0 if there is none.
    template <class Value = Word>
    Value get(char letter) const
    {
        const int place = info.argumentOf(letter);
        return at<Value>(place < 0 ? mostArguments : static_cast<std::size_t>(place));
    }

    /// A 32-bit argument's upper half is whatever the register held, so it must be asked for by its type.
    template <class Value>
    Value at(std::size_t place) const
    {
        const Word word = place < mostArguments ? arguments[place] : 0;
        if constexpr (std::is_pointer_v<Value>)
            return reinterpret_cast<Value>(word);
        else
            return static_cast<Value>(word);
    }

    template <class Pointer>
    void set(char letter, Pointer* pointer)
    {
        arguments[static_cast<std::size_t>(info.argumentOf(letter))] = reinterpret_cast<Word>(pointer);
    }

    void keepArguments(Word* words) const
    {
        for (std::size_t i = 0; i < info.kept; ++i)
            words[i] = arguments[info.keptArguments[i]];
        if (const int word = info.wordOf('i'); word >= 0)
            words[word] = get<cl_uint>('i');
    }

    /// The record's words after its head.
    Word* payload() const { return record + callHeadWords; }
    Word& word(char letter) const { return payload()[info.wordOf(letter)]; }
    bool succeeded() const { return status == CL_SUCCESS; }
    /// Calls the real function with the arguments as they are now.
    void forward();
    /// Answers the program ourselves.
    void answer(cl_int code);
};

inline Outcome outcomeOf(std::uint64_t elapsed, cl_int status)
{
    return {elapsed + 1, std::clamp<cl_int>(status, INT16_MIN, INT16_MAX)};
}

/// Records the call, and returns what the program is to see. `real` is null for the loader's own function.
Word intercept(Function function, void* real, Arguments& arguments, Caller caller);

} // namespace clscope::recorder
