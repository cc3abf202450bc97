// The trace as this process writes it. Each thread appends to a mapped block of its own, with no lock.
#pragma once

#include "trace/format/writing.h"

#include <memory>
#include <vector>

namespace clscope::recorder {

using namespace trace;

/// Null if this process is not being traced.
FileHead* fileHead();
/// Closed if this process is not being traced.
Window windowNow();
/// Maps the head of the trace that the environment names.
void openTrace();
/// In the child of a fork: what follows belongs to a new process.
void restartOutput();
/// Whether several of this process's threads have recorded.
bool hasThreads();
/// Notes that the process ends of its own will. It is safe in a signal handler.
void noteExit();

class Output {
public:
    /// Zeroed space for one record; null once the recording has stopped.
    Word* room(std::size_t words)
    {
        if (static_cast<std::size_t>(m_end - m_next) < words && !grow()) {
            m_end = m_next; // nor may a shorter record follow the gap
            return nullptr;
        }
        m_next += words;
        __builtin_prefetch(m_next + usualRecordWords, 1); // or the driver's next fence would wait for our stores
        return m_next - words;
    }

    /// Of a record in the present block: a number that no other record of the thread's has.
    Word positionOf(const Word* record) const { return m_written / sizeof(Word) - static_cast<Word>(m_end - record); }
    /// Null if it is in an earlier block.
    const Word* recordAt(Word position) const
    {
        return position > m_blockPosition ? m_end - (m_written / sizeof(Word) - position) : nullptr;
    }
    bool isLatest(const Word* lastWord) const { return lastWord + 1 == m_next; }

    /// Whether makeRoom() may have something to do after the next record.
    bool isNearlyFull() const { return m_end - m_next < 2 * usualRecordWords; }
    /// Maps the next block now, if the next record would.
    void makeRoom()
    {
        if (m_end - m_next < usualRecordWords && !grow())
            m_end = m_next;
    }

    void note(NoteKind note, const NoteWords& words = {}, std::string_view text = {});
    /// Keeps the latest record mapped, for what is filled in after the thread has moved on.
    const std::shared_ptr<void>& block() const { return m_block; }

    /// While a call is under way its callbacks may fill block after block, and its own record must stay mapped.
    void keepBlocks() { m_keeping = true; }
    void stopKeepingBlocks()
    {
        m_keeping = false;
        if (!m_kept.empty()) [[unlikely]]
            unmapKept();
    }

private:
    static constexpr std::ptrdiff_t usualRecordWords = 24;

    [[gnu::noinline]] bool grow();
    [[gnu::noinline]] void unmapKept() { m_kept.clear(); }

    Word* m_next = nullptr;
    Word* m_end = nullptr;
    std::shared_ptr<void> m_block;
    std::vector<std::shared_ptr<void>> m_kept;
    bool m_keeping = false;
    std::uint64_t m_written = 0;
    Word m_blockPosition = 0;
    std::uint32_t m_thread = 0;
};

} // namespace clscope::recorder
