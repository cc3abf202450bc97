// Room for lists with an entry for each call or command.
#pragma once

#include <cstdint>
#include <vector>

#include <sys/mman.h>

namespace clscope::trace {

/// In huge pages, where the system has them: faulting small ones in would take a fifth of the time of a summary.
template <class Value>
void reserveLarge(std::vector<Value>& list, std::size_t count)
{
    constexpr std::uintptr_t hugePage = 2 << 20;
    list.reserve(count);
    auto* bytes = reinterpret_cast<char*>(list.data());
    // Most traces are small, and use only the start of what is reserved for them.
    const auto skipped = 2 * hugePage - reinterpret_cast<std::uintptr_t>(bytes) % hugePage;
    if (count * sizeof(Value) > skipped + hugePage)
        ::madvise(bytes + skipped, (count * sizeof(Value) - skipped) / hugePage * hugePage, MADV_HUGEPAGE);
}

template <class Value>
std::vector<Value> largeList(std::size_t count)
{
    std::vector<Value> list;
    reserveLarge(list, count);
    list.resize(count);
    return list;
}

} // namespace clscope::trace
