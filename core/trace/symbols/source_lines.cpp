#include "trace/symbols/source_lines.h"

#include <cxxabi.h>
#include <dwarf.h>

namespace clscope::trace {
namespace {

std::string nameOfEntry(Dwarf_Die& entry)
{
    Dwarf_Attribute attribute;
    const char* name = dwarf_formstring(dwarf_attr_integrate(&entry, DW_AT_linkage_name, &attribute));
    name = name ? name : dwarf_diename(&entry);
    return name ? functionName(name) : "";
}

Dwarf_Word numberIn(Dwarf_Die& entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
    return number;
}

} // namespace

std::string functionName(const char* symbol)
{
    const Malloced<char> demangled(
        std::string_view(symbol).starts_with("_Z") ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr) : nullptr);
    std::string name;
    int depth = 0;
    const auto whole = replaced(demangled ? demangled.get() : symbol, "(anonymous namespace)::", "");
    for (const char& c : whole) {
        if (depth == 0 && std::ispunct(static_cast<unsigned char>(c)) && c != '_' && c != ':' &&
            (name == "operator" || name.ends_with("::operator")))
            return name + std::string(&c, 1 + std::strcspn(&c + 1, "("));
        if (depth == 0 && (c == '(' || c == '@' || c == '.' || c == '['))
            break;
        depth += c == '<';
        if (depth == 0)
            name = c == ' ' ? "" : name + c;
        depth -= c == '>' && depth > 0;
    }
    return replaced(name, "{lambda", "lambda");
}

SourceLines::SourceLines(Dwfl_Module* module)
{
    for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &m_bias));) {
        addExtents(*unit, m_units.size(), m_extents);
        m_units.push_back({*unit});
    }
    std::ranges::sort(m_extents);
}

void SourceLines::addExtents(Dwarf_Die& entry, std::size_t owner, std::vector<Extent>& extents)
{
    Dwarf_Addr base = 0;
    Dwarf_Addr first = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &first, &end)) > 0;)
        if (first > 0 && first < end) // what the linker has discarded lies at 0
            extents.push_back({first, end, owner});
}

void SourceLines::addScopes(Unit& unit, Dwarf_Die& within, std::optional<std::size_t> parent)
{
    Dwarf_Die entry;
    for (int ended = dwarf_child(&within, &entry); ended == 0; ended = dwarf_siblingof(&entry, &entry)) {
        const int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
            addExtents(entry, unit.scopes.size(), unit.extents);
            unit.scopes.push_back({entry, tag == DW_TAG_subprogram ? std::nullopt : parent});
            addScopes(unit, entry, unit.scopes.size() - 1);
        } else if (dwarf_haschildren(&entry)) {
            addScopes(unit, entry, parent);
        }
    }
}

std::optional<std::size_t> SourceLines::scopeAt(Unit& unit, Word address)
{
    if (!std::exchange(unit.isIndexed, true)) {
        Dwarf_Die split{};
        dwarf_cu_info(unit.entry.cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
        addScopes(unit, split.addr ? split : unit.entry, {});
        std::ranges::sort(unit.extents, {}, [](const Extent& one) { return std::pair(one.first, one.owner); });
    }
    // A scope comes after those that hold it, so the last that fits is the innermost.
    for (auto at = std::ranges::upper_bound(unit.extents, address, {}, &Extent::first); at != unit.extents.begin();)
        if (address < (--at)->end)
            return at->owner;
        else if (!unit.scopes[at->owner].parent)
            break;
    return {};
}

std::vector<Frame> SourceLines::at(Word address)
{
    address -= m_bias;
    const auto after = std::ranges::upper_bound(m_extents, address, {}, &Extent::first);
    if (after == m_extents.begin() || address >= after[-1].end)
        return {};
    auto& unit = m_units[after[-1].owner];
    auto* row = dwarf_getsrc_die(&unit.entry, address);
    const char* file = row ? dwarf_linesrc(row, nullptr, nullptr) : nullptr;
    int line = 0;
    Dwarf_Files* files = nullptr;
    if (!file || dwarf_lineno(row, &line) != 0 || dwarf_getsrcfiles(&unit.entry, &files, nullptr) != 0)
        return {};
    std::vector<Frame> frames{{file, static_cast<Word>(line)}};
    for (auto scope = scopeAt(unit, address); scope; scope = unit.scopes[*scope].parent) {
        auto& entry = unit.scopes[*scope].entry;
        frames.back().function = nameOfEntry(entry);
        if (const char* caller = unit.scopes[*scope].parent
                                     ? dwarf_filesrc(files, numberIn(entry, DW_AT_call_file), nullptr, nullptr)
                                     : nullptr)
            frames.push_back({caller, numberIn(entry, DW_AT_call_line)});
    }
    return frames;
}

} // namespace clscope::trace
