// Lays records out in blocks, in memory.
#pragma once

#include "trace/format/writing.h"

#include <utility>
#include <vector>

namespace clscope::trace {

class BlockWriter {
public:
    /// What follows is this thread's.
    void begin(const BlockHead& owner)
    {
        m_head = {blockMagic, tracersBlock, owner.process, owner.thread, owner.tid};
        m_used = words.size();
    }
    /// For one record.
    Word* room(std::size_t size)
    {
        if (m_used + size > words.size()) {
            m_used = words.size();
            words.resize(m_used + tracersBlock / sizeof(Word));
            std::memcpy(&words[m_used], &m_head, sizeof m_head);
            m_used += blockHeadWords;
        }
        ++records;
        return &words[std::exchange(m_used, m_used + size)];
    }
    void note(NoteKind kind, const NoteWords& values, std::string_view text)
    {
        writeNote([this](std::size_t size) { return room(size); }, kind, values, text);
    }
    std::string_view bytes() const
    {
        return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(Word)};
    }
    /// As a reader will count them. Every block has the same size.
    std::uint64_t filledFrom(Bytes offset) const
    {
        Census census;
        for (; offset < bytes().size(); offset += tracersBlock)
            census.addFilled(
                std::span(words).subspan(offset / sizeof(Word), tracersBlock / sizeof(Word)).subspan(blockHeadWords));
        return census.filled;
    }

    std::vector<Word> words;
    std::uint64_t records = 0;

private:
    BlockHead m_head{};
    std::size_t m_used = 0;
};

} // namespace clscope::trace
