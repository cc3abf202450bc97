// The real ICD loader: the one that the program would have got without us.
#pragma once

#include "trace/recorder/output.h"

#include <CL/cl_ext.h>

#include <string>

namespace clscope::recorder {

using Arguments = std::array<Word, mostArguments>;

/// Opens it the first time, searching as the module at this address would have.
void openLoader(Word caller);
/// Null where the loader lacks the function, or there is no loader.
void* realFunction(Function function);
/// Every argument of every OpenCL function is an integer or a pointer, so one kind of call serves them all.
Word invoke(void* function, const Arguments& arguments, std::size_t arity);

} // namespace clscope::recorder

/// The loader's function, with its own type. Calling it by name would come back to the recorder.
#define REAL(name)                                                                                                     \
    reinterpret_cast<decltype(&::name)>(::clscope::recorder::realFunction(::clscope::trace::Function::name))

namespace clscope::recorder {

/// From a clGet…Info function, given all but its last three arguments. A failure gives zero, or no text.
template <class Value, class Query, class... Leading>
Value ask(Query query, Leading... leading)
{
    Value value{};
    query(leading..., sizeof(Value), &value, nullptr); // NOLINT(bugprone-sizeof-expression)
    return value;
}

template <class Query, class... Leading>
std::string askBytes(Query query, Leading... leading)
{
    std::size_t size = 0;
    if (query(leading..., 0, nullptr, &size) != CL_SUCCESS || size > (16U << 20))
        return {};
    std::string bytes(size, '\0');
    query(leading..., size, bytes.data(), nullptr);
    return bytes;
}

template <class Query, class... Leading>
std::string askText(Query query, Leading... leading)
{
    return askBytes(query, leading...).c_str(); // NOLINT(readability-redundant-string-cstr): ends at the zero
}

} // namespace clscope::recorder
