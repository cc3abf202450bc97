#include "trace/start/source_lines.h"

#include "model/formatted.h"

#include <cstdlib>

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>

namespace clscope::trace::start {
namespace {

using trace::Site;
using trace::Word;

template <class Value>
using Malloced = std::unique_ptr<Value, decltype([](void* memory) { std::free(memory); })>;

/// "cv::blur" for the symbol of cv::blur(InputArray, …), whatever its template arguments and return type.
std::string functionName(const char* symbol)
{
    const Malloced<char> demangled(
        std::string_view(symbol).starts_with("_Z") ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr) : nullptr);
    std::string name;
    int depth = 0;
    for (const char c : replaced(demangled ? demangled.get() : symbol, "(anonymous namespace)::", "")) {
        if (depth == 0 && (c == '(' || c == '@'))
            break;
        depth += c == '<';
        if (depth == 0)
            name = c == ' ' ? "" : name + c;
        depth -= c == '>' && depth > 0;
    }
    return name;
}

std::string functionAt(Dwfl_Module* module, Word address)
{
    GElf_Off offset = 0;
    GElf_Sym symbol{};
    const char* name = dwfl_module_addrinfo(module, address, &offset, &symbol, nullptr, nullptr, nullptr);
    return name && offset < symbol.st_size ? functionName(name) : ""; // in a stripped file the nearest may be far off
}

/// Clang writes no table of addresses, so the units are searched.
Dwarf_Die* unitAt(Dwfl_Module* module, Word address, Dwarf_Addr& bias)
{
    if (auto* unit = dwfl_module_addrdie(module, address, &bias); unit && dwarf_haspc(unit, address - bias) == 1)
        return unit;
    Dwarf_Die* unit = nullptr;
    while ((unit = dwfl_module_nextcu(module, unit, &bias)) && dwarf_haspc(unit, address - bias) != 1) {
    }
    return unit;
}

/// Where the code at the address was inlined, from the innermost call outwards.
void addInliners(Dwarf_Die* unit, Word address, std::vector<Site>& chain)
{
    Dwarf_Die* scopes = nullptr;
    Dwarf_Files* files = nullptr;
    if (dwarf_getsrcfiles(unit, &files, nullptr) != 0 || dwarf_getscopes(unit, address, &scopes) <= 0)
        return;
    const Malloced<Dwarf_Die> lexical(scopes);
    const int count =
        dwarf_getscopes_die(lexical.get(), &scopes); // these go through the callers, and not the callee's home
    const Malloced<Dwarf_Die> nested(count > 0 ? scopes : nullptr);
    for (int i = 0; i < count; ++i) {
        Dwarf_Attribute attribute;
        Dwarf_Word file = 0;
        Dwarf_Word line = 0;
        if (dwarf_formudata(dwarf_attr(&scopes[i], DW_AT_call_file, &attribute), &file) == 0 &&
            dwarf_formudata(dwarf_attr(&scopes[i], DW_AT_call_line, &attribute), &line) == 0)
            if (const char* name = dwarf_filesrc(files, file, nullptr, nullptr))
                chain.push_back({name, line, chain.front().function, chain.front().module});
    }
}

std::vector<Site> resolve(Dwfl_Module* module, const std::string& path, Word address)
{
    Site site{.function = module ? functionAt(module, address) : "", .module = path};
    Dwarf_Addr bias = 0;
    auto* unit = module ? unitAt(module, address, bias) : nullptr;
    auto* row = unit ? dwarf_getsrc_die(unit, address - bias) : nullptr;
    int line = 0;
    if (const char* file = row ? dwarf_linesrc(row, nullptr, nullptr) : nullptr;
        file && dwarf_lineno(row, &line) == 0) {
        std::vector<Site> chain{{file, static_cast<std::uint64_t>(line), site.function, path}};
        addInliners(unit, address - bias, chain);
        return chain;
    }
    if (site.function.empty())
        site.module += formatted("+{:#x}", address);
    return {site};
}

/// Without lines, the function's name has to tell. With them it is that of the outermost inliner, and cannot.
bool isWrapper(const Site& site)
{
    if (site.file.empty())
        return site.function.starts_with("cl::") || site.function.starts_with("boost::compute::");
    return site.file.starts_with("/usr/include/") || site.file.find("/boost/compute/") != std::string::npos ||
           contains(Strings{"opencl.hpp", "cl2.hpp", "cl.hpp"}, split(site.file, '/').back());
}

} // namespace

SourceLines::SourceLines()
{
    ::unsetenv("DEBUGINFOD_URLS"); // or libdw would download for minutes, and tell a server what was run
}

const std::vector<Site>& SourceLines::chainAt(const std::string& path, Word offset)
{
    auto& opened = m_modules[path];
    if (!opened.handle) {
        static constexpr Dwfl_Callbacks callbacks{dwfl_build_id_find_elf, dwfl_standard_find_debuginfo,
                                                  dwfl_offline_section_address};
        opened.handle.reset(dwfl_begin(&callbacks), dwfl_end);
        opened.module = dwfl_report_elf(opened.handle.get(), path.c_str(), path.c_str(), -1, 0, true);
        dwfl_report_end(opened.handle.get(), nullptr, nullptr);
    }
    auto& chain = opened.resolved[offset];
    if (chain.empty())
        chain = resolve(opened.module, path, offset);
    return chain;
}

Site SourceLines::of(const std::vector<Word>& frames, const std::vector<LoadedModule>& modules)
{
    std::optional<Site> innermost;
    std::optional<Site> own;
    for (const Word address : frames) {
        const auto module = std::ranges::find_if(
            modules, [&](const LoadedModule& one) { return address >= one.first && address < one.last; });
        if (module == modules.end())
            break;
        if (module->path.find(trace::recorderFolderMark) != std::string::npos)
            return own.value_or(Site{.module = "a callback"}); // it jumped to the call, and left no frame
        // A return address is just past its call, which may be the last thing on a line.
        for (const auto& site : chainAt(module->path, address - module->bias - 1)) {
            if (isWrapper(site)) {
                innermost = innermost.value_or(site);
            } else if (!own && !site.file.empty()) {
                own = site;
            } else {
                if (own && !site.file.empty())
                    own->callers[site.label()];
                return own.value_or(site);
            }
        }
    }
    return own.value_or(innermost.value_or(Site()));
}

} // namespace clscope::trace::start
