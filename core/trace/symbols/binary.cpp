#include "trace/symbols/binary.h"

#include "model/formatted.h"

#include <cstring>

#include <dwarf.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

namespace clscope::trace {
namespace {

// DWARF's numbers for them.
constexpr Dwarf_Word basePointer = 6;
constexpr Dwarf_Word stackPointer = 7;

/// Every process has the same code from the kernel, so ours stands in.
int copyOfVdso()
{
    const auto* image = reinterpret_cast<const Elf64_Ehdr*>(::getauxval(AT_SYSINFO_EHDR));
    const int descriptor = image ? ::memfd_create("vdso", MFD_CLOEXEC) : -1;
    return descriptor >= 0 && ::write(descriptor, image, image->e_shoff + Word{image->e_shnum} * image->e_shentsize) > 0
               ? descriptor
               : -1;
}

Unwinding unwindingIn(Dwarf_Frame* frame)
{
    Dwarf_Op* steps = nullptr;
    std::size_t count = 0;
    if (dwarf_frame_cfa(frame, &steps, &count) != 0 || count != 1 || steps->atom != DW_OP_bregx ||
        (steps->number != basePointer && steps->number != stackPointer))
        return {};
    Unwinding unwinding{true, steps->number == basePointer, static_cast<std::int32_t>(steps->number2)};
    std::array<Dwarf_Op, 3> room{};
    // The outermost frame has no return address.
    if (dwarf_frame_register(frame, dwarf_frame_info(frame, nullptr, nullptr, nullptr), room.data(), &steps, &count) !=
            0 ||
        count == 0)
        return {};
    if (dwarf_frame_register(frame, basePointer, room.data(), &steps, &count) == 0 && count == 2 &&
        steps[1].atom == DW_OP_plus_uconst)
        unwinding.savedBase = static_cast<std::int32_t>(steps[1].number);
    return unwinding;
}

} // namespace

Binary::Binary(std::string path) : m_path(std::move(path))
{
    // Only this machine's files: a server of debug information would take minutes, and learn what was run.
    static constexpr Dwfl_Callbacks callbacks{dwfl_build_id_find_elf, dwfl_standard_find_debuginfo,
                                              dwfl_offline_section_address};
    [[maybe_unused]] static const int unset = ::unsetenv("DEBUGINFOD_URLS");
    m_handle.reset(dwfl_begin(&callbacks), dwfl_end);
    m_module = dwfl_report_elf(m_handle.get(), m_path.c_str(), m_path.c_str(), m_path == "[vdso]" ? copyOfVdso() : -1,
                               0, true);
    dwfl_report_end(m_handle.get(), nullptr, nullptr);
}

std::string Binary::functionAt(Word address)
{
    if (!m_symbols) {
        m_symbols.emplace();
        for (int i = 1, count = dwfl_module_getsymtab(m_module); i < count; ++i) {
            GElf_Sym symbol{};
            GElf_Addr first = 0;
            if (const char* name = dwfl_module_getsym_info(m_module, i, &symbol, &first, nullptr, nullptr, nullptr);
                name && symbol.st_size > 0 && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
                m_symbols->push_back({first, first + symbol.st_size, name});
        }
        // Of several names, the last is taken: the shortest.
        std::ranges::sort(*m_symbols, {},
                          [](const Symbol& one) { return std::pair(one.first, ~std::strlen(one.name)); });
    }
    const auto after = std::ranges::upper_bound(*m_symbols, address, {}, &Symbol::first);
    return after != m_symbols->begin() && address < after[-1].end ? functionName(after[-1].name) : "";
}

const std::vector<Frame>& Binary::framesAt(Word address)
{
    auto& frames = m_frames[address];
    if (!frames.empty())
        return frames;
    if (m_module && !m_lines)
        m_lines.emplace(m_module);
    frames = m_module ? m_lines->at(address) : frames;
    frames.resize(std::max<std::size_t>(1, frames.size()));
    for (auto& frame : frames)
        frame.module = m_path;
    auto& outermost = frames.back();
    if (auto name = m_module ? functionAt(address) : ""; !name.empty())
        outermost.function = std::move(name);
    if (outermost.function.empty() && outermost.file.empty())
        outermost.module += formatted("+{:#x}", address);
    return frames;
}

const Unwinding& Binary::unwindingAt(Word address)
{
    const auto [entry, isNew] = m_unwindings.try_emplace(address);
    Dwarf_Addr bias = 0;
    auto* table = isNew && m_module ? dwfl_module_eh_cfi(m_module, &bias) : nullptr;
    if (Dwarf_Frame* frame = nullptr; table && dwarf_cfi_addrframe(table, address - bias, &frame) == 0)
        entry->second = unwindingIn(Malloced<Dwarf_Frame>(frame).get());
    return entry->second;
}

Word Binary::biasOf(Word start, Word offset) const
{
    Dwarf_Addr unused = 0;
    Elf* elf = m_module ? dwfl_module_getelf(m_module, &unused) : nullptr;
    GElf_Phdr segment;
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); ++i)
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X && offset < segment.p_offset + segment.p_filesz)
            return start - offset + segment.p_offset - segment.p_vaddr;
    return start - offset;
}

Word Binary::addressOf(std::string_view symbol) const
{
    for (int i = 1, count = m_module ? dwfl_module_getsymtab(m_module) : 0; i < count; ++i) {
        GElf_Sym entry{};
        GElf_Addr address = 0;
        if (const char* name = dwfl_module_getsym_info(m_module, i, &entry, &address, nullptr, nullptr, nullptr);
            name && name == symbol && entry.st_size > 0)
            return address;
    }
    return 0;
}

} // namespace clscope::trace
