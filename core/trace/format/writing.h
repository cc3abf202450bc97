// Adding blocks and records to a trace, for the recorder and the tracer alike.
#pragma once

#include "trace/format/records.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <string>

namespace clscope::trace {

inline constexpr int populateForWriting = 23; ///< MADV_POPULATE_WRITE, which older headers lack

/// Makes a word, and all that was stored before it, visible to a reader of the live file.
template <class Value>
void publish(Word& place, Value value)
{
    std::atomic_ref(place).store(std::bit_cast<Word>(value), std::memory_order_release);
}

/// A note's text is UTF-8, whatever the program's locale.
inline void appendUtf8(std::string& text, std::uint32_t letter)
{
    const int further = (letter > 0x7f) + (letter > 0x7ff) + (letter > 0xffff);
    text += static_cast<char>(further ? 0xff80U >> further | letter >> 6 * further : letter);
    for (int shift = 6 * further - 6; shift >= 0; shift -= 6)
        text += static_cast<char>(0x80 | (letter >> shift & 63));
}

using NoteWords = std::array<Word, noteHeadWords - 1>;

/// `room(words)` gives zeroed space for one record, or null.
template <class Room>
void writeNote(Room room, NoteKind note, const NoteWords& words, std::string_view text)
{
    do {
        const auto piece = text.substr(0, longestNoteText);
        const auto size = noteHeadWords + (piece.size() + sizeof(Word) - 1) / sizeof(Word);
        Word* record = room(size);
        if (!record)
            return;
        std::ranges::copy(words, record + 1);
        std::ranges::copy(piece, reinterpret_cast<char*>(record + noteHeadWords));
        publish(record[0], RecordHead{.kind = static_cast<Word>(note), .words = size, .site = piece.size()});
        text.remove_prefix(piece.size());
        note = NoteKind::More;
    } while (!text.empty());
}

} // namespace clscope::trace
