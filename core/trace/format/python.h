// Reads a thread's Python frames out of CPython's own structures, with no lock and no call into it.
// The recorder reads its own thread's, which are at rest, and the sampler those of another process.
#pragma once

#include "trace/format/writing.h"

namespace clscope::trace::python {

/// Offsets in bytes, from each version's headers.
struct Layout {
    int minor;
    unsigned interpreters, threads;       ///< in _PyRuntime, and in an interpreter; from 3.13, where it tells those
    unsigned threadId, frame;             ///< in a thread's state
    unsigned inner;                       ///< from 3.11 to 3.12, `frame` leads to a record that holds the frame here
    unsigned back, code, position, owner; ///< in a frame
    unsigned file, name, firstLine, lines, instructions; ///< in a code object
    unsigned asciiHead, textHead;                        ///< what comes before a string's letters
};

// clang-format off
inline constexpr Layout layouts[]{
    { 9, 32,  8, 176, 24, 0, 24, 32, 104,  0, 104, 112, 40, 120,   0, 48, 72},
    {10, 32,  8, 176, 24, 0, 24, 32,  96,  0, 104, 112, 40, 120,   0, 48, 72},
    {11, 40, 16, 152, 56, 8, 48, 32,  56, 69, 112, 120, 72, 136, 184, 48, 72},
    {12, 40, 72, 136, 56, 0,  8,  0,  56, 70, 112, 120, 68, 136, 192, 40, 56},
    {13, 40, 72, 152, 72, 0,  8,  0,  56, 70, 112, 120, 68, 136, 200, 40, 56},
    {14, 40, 72, 152, 72, 0,  8,  0,  56, 74, 112, 120, 68, 136, 208, 40, 56},
    {15, 40, 72, 176, 72, 0,  8,  0,  56, 74, 112, 120, 68, 136, 208, 40, 56}};
// clang-format on

/// For "3.11.2", "3.11.so.1.0" and the like; null for one that is not understood, such as "3.13t".
inline const Layout* layoutOf(std::string_view version)
{
    for (const auto& layout : layouts)
        if (const auto start = "3." + std::to_string(layout.minor);
            version.starts_with(start) && (version.size() == start.size() || version[start.size()] == '.'))
            return &layout;
    return nullptr;
}

/// Enough to tell one place from another, also where a code object's memory has been used again.
struct Position {
    Word code, file, name;
    std::int32_t firstLine;
    std::int32_t offset; ///< in bytes of instructions

    Word key() const
    {
        const Word place = static_cast<Word>(offset) << 32 | static_cast<std::uint32_t>(firstLine);
        return (((code * 0x9e3779b97f4a7c15 + file) * 0xff51afd7ed558ccd + name) * 0xc4ceb9fe1a85ec53 + place) |
               pythonFrameBit;
    }
};

/// `Memory::read(address, to, size)` leaves zeros where it fails.
template <class Memory>
class Reader {
public:
    Reader(Memory& memory, const Layout& layout) : m_memory(memory), m_layout(layout) {}

    template <class Value = Word>
    Value at(Word address) const
    {
        Value value{};
        m_memory.read(address, &value, sizeof value);
        return value;
    }

    /// The innermost first.
    template <class Visit>
    void walk(Word threadState, std::size_t most, Visit visit) const
    {
        constexpr int firstOwnerOfShims = 3;
        constexpr Word tags = 3;
        const auto& layout = m_layout;
        Word frame = at(threadState + layout.frame);
        if (frame && (layout.minor == 11 || layout.minor == 12))
            frame = at(frame + layout.inner);
        for (Word back = 0; frame && most-- > 0; frame = back) {
            back = at(frame + layout.back);
            const Word code = at(frame + layout.code) & ~tags;
            if (!code || (layout.owner && at<std::int8_t>(frame + layout.owner) >= firstOwnerOfShims))
                continue;
            const auto offset =
                layout.instructions
                    ? static_cast<std::int32_t>(at(frame + layout.position) - code - layout.instructions)
                    : at<std::int32_t>(frame + layout.position) * (layout.minor == 9 ? 1 : 2);
            const auto firstLine = at<std::int32_t>(code + layout.firstLine);
            visit(Position{code, at(code + layout.file), at(code + layout.name), firstLine, offset});
        }
    }

    /// As UTF-8.
    std::string text(Word string) const
    {
        const auto state = at<std::uint8_t>(string + 32);
        const std::size_t width = state >> 2 & 7;
        const bool isCompact = state & 32;
        const bool isAscii = state & 64;
        if (!isCompact || (width != 1 && width != 2 && width != 4))
            return {};
        const auto letters = bytes(string + (isAscii ? m_layout.asciiHead : m_layout.textHead),
                                   std::min<Word>(at(string + 16), 1024) * width);
        std::string result;
        for (std::size_t i = 0; i < letters.size(); i += width) {
            std::uint32_t letter = 0;
            letters.copy(reinterpret_cast<char*>(&letter), width, i);
            appendUtf8(result, letter);
        }
        return result;
    }

    Word lineOf(const Position& position) const
    {
        const Word object = at(position.code + m_layout.lines);
        const auto table = bytes(object + 32, std::min<Word>(at(object + 16), 1 << 22));
        std::int64_t line = position.firstLine;
        std::int64_t end = 0;
        for (std::size_t i = 0; i + 1 < table.size() && m_layout.minor <= 10; i += 2) {
            const bool isPast = (end += static_cast<std::uint8_t>(table[i])) > position.offset;
            if (const auto step = static_cast<std::int8_t>(table[i + 1]);
                m_layout.minor == 9 ? !isPast : step != INT8_MIN)
                line += step;
            if (isPast)
                break;
        }
        for (std::size_t i = 0; i < table.size() && m_layout.minor > 10 && end <= position.offset; ++i)
            if (table[i] & 128) { // an entry's first byte
                end += 2 * ((table[i] & 7) + 1);
                line += stepOfEntry(std::string_view(table).substr(i));
            }
        return static_cast<Word>(std::max<std::int64_t>(line, 0));
    }

private:
    std::string bytes(Word address, std::size_t size) const
    {
        std::string result(size, '\0');
        m_memory.read(address, result.data(), size);
        return result;
    }

    /// Kinds 10 to 12 step by 0 to 2 lines, and 13 and 14 by a signed number in pieces of six bits.
    static std::int64_t stepOfEntry(std::string_view entry)
    {
        const int kind = entry[0] >> 3 & 15;
        if (kind != 13 && kind != 14)
            return kind == 11 || kind == 12 ? kind - 10 : 0;
        std::int64_t value = 0;
        for (std::size_t i = 1; i < std::min<std::size_t>(entry.size(), 7) && (i == 1 || entry[i - 1] & 64); ++i)
            value |= std::int64_t{entry[i] & 63} << 6 * (i - 1);
        return value & 1 ? -(value >> 1) : value >> 1;
    }

    Memory& m_memory;
    const Layout& m_layout;
};

} // namespace clscope::trace::python
