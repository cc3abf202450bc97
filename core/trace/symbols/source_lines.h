// From an address to its lines, through whatever was inlined there.
#pragma once

#include "trace/read/trace.h"

#include <cstdlib>
#include <unordered_map>

#include <elfutils/libdwfl.h>

namespace clscope::trace {

template <class Value>
using Malloced = std::unique_ptr<Value, decltype([](void* memory) { std::free(memory); })>;

/// "cv::blur" for the symbol of cv::blur(InputArray, …), whatever its template arguments and return type.
std::string functionName(const char* symbol);

/// libdw's own look-ups search a whole unit for each address, and lose their way in split and link-time units. So
/// units and scopes are indexed here.
class SourceLines {
public:
    explicit SourceLines(Dwfl_Module* module);
    /// The innermost first, without their module. None without debug information.
    std::vector<Frame> at(Word address);

private:
    struct Extent {
        Word first, end;
        std::size_t owner;
        auto operator<=>(const Extent&) const = default;
    };
    /// A function, or one that is inlined in `parent`.
    struct Scope {
        Dwarf_Die entry;
        std::optional<std::size_t> parent;
    };
    struct Unit {
        Dwarf_Die entry;
        bool isIndexed = false;
        std::vector<Scope> scopes;
        std::vector<Extent> extents;
    };

    static void addExtents(Dwarf_Die& entry, std::size_t owner, std::vector<Extent>& extents);
    static void addScopes(Unit& unit, Dwarf_Die& within, std::optional<std::size_t> parent);
    static std::optional<std::size_t> scopeAt(Unit& unit, Word address);

    Dwarf_Addr m_bias = 0;
    std::vector<Unit> m_units;
    std::vector<Extent> m_extents;
};

} // namespace clscope::trace
