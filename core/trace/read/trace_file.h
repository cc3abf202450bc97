// A .cltrace file as blocks and records. Every size in it is checked, and what is damaged is passed over.
#pragma once

#include "trace/read/layouts.h"

#include <span>

namespace clscope::trace {

inline constexpr Bytes largestTraceFile = 16 * GiB;

struct StoredBlock {
    std::uint64_t offset;
    BlockHead head;
};

class TraceFile {
public:
    /// Throws InputError, naming the file and the cause.
    explicit TraceFile(const std::string& path);
    ~TraceFile();
    TraceFile(const TraceFile&) = delete;
    TraceFile& operator=(const TraceFile&) = delete;

    const FileHead& head() const { return m_head; }
    const Layouts& layouts() const { return m_layouts; }
    Bytes size() const { return m_size; }
    /// The tracer holds a lock on the file until it is done.
    bool isBeingWritten() const { return m_beingWritten; }
    /// Then no block and no record was left half made.
    bool endedCleanly() const;
    /// The blocks of each thread, in order. The tracer's own come first.
    std::vector<std::vector<StoredBlock>> threads();
    /// What there is of the block, after its head.
    void read(const StoredBlock& block, std::vector<Word>& words);

    /// Once all its threads have been read: whether some of it was wiped out or changed.
    bool isDamaged() const { return damaged || census.records < m_head.records || census.filled < m_head.filled; }

    bool damaged = false;
    Census census; ///< of what has been read

private:
    std::string storedTable();

    int m_descriptor;
    Layouts m_layouts;
    FileHead m_head{};
    Bytes m_size = 0;
    bool m_beingWritten = false;
};

/// A call's record.
struct CallRecord {
    const Word* words;
    const Layout& layout;

    RecordHead head() const { return std::bit_cast<RecordHead>(words[0]); }
    Function function() const { return *layout.function; }
    const FunctionInfo& info() const { return infoOf(function()); }
    Index site() const { return head().site % (1 << siteBits); }
    std::uint8_t ownTimeCode() const { return static_cast<std::uint8_t>(head().site >> siteBits); }
    std::uint64_t start() const { return words[1]; }
    Outcome outcome() const { return std::bit_cast<Outcome>(words[2]); }
    bool has(char letter) const { return layout.words[static_cast<std::size_t>(letter)] != 0; }
    /// By its letter; 0 if it has none.
    Word operator[](char letter) const
    {
        return has(letter) ? words[callHeadWords - 1 + layout.words[static_cast<std::size_t>(letter)]] : 0;
    }
    Word returned() const { return (*this)['R']; }
    CommandPart command() const;
    WorkSize workSize(unsigned dimension) const;
    std::span<const Word> waits() const { return {words + head().words - head().waits, head().waits}; }
};

/// OpenCL's own value, among the types in a Device note.
inline constexpr Word cpuType = 1 << 1;

struct NoteRecord {
    NoteKind note;
    std::array<Word, noteHeadWords - 1> words;
    std::string text;

    /// Its text as a list.
    template <class Record>
    std::vector<Record> as() const
    {
        std::vector<Record> list(text.size() / sizeof(Record));
        text.copy(reinterpret_cast<char*>(list.data()), list.size() * sizeof(Record));
        return list;
    }
};

/// One thread's records.
class RecordStream {
public:
    RecordStream(TraceFile& file, std::vector<StoredBlock> blocks);

    const BlockHead& owner() const { return m_blocks.front().head; }
    bool atEnd() const { return m_next == nullptr; }
    bool atNote() const { return std::bit_cast<RecordHead>(*m_next).kind >= firstNote; }
    /// It is valid until the stream moves on.
    CallRecord call() const
    {
        const Word* words = std::bit_cast<RecordHead>(*m_next).kind == repeatKind ? m_repeated.data() : m_next;
        return {words, m_file->layouts()[std::bit_cast<RecordHead>(*words).kind]};
    }
    void skip();
    /// Moves past the note and its continuations.
    NoteRecord takeNote();

private:
    /// Moves to the next whole record, at or after the present place.
    void settle();
    /// Whether what follows a block's last record was never written, and not wiped out.
    bool isUnused(std::span<const Word> rest) const;
    bool isWhole(const Word* record, std::size_t room);
    /// Null if the repeat refers to no record.
    const Word* originalOf(const Word* repeat) const;
    /// When the next call in the block starts that has a time of its own; 0 if there is none.
    Word startAfter(const Word* record) const;
    /// Makes a whole record of it.
    bool expand(const Word* repeat);

    TraceFile* m_file;
    std::vector<StoredBlock> m_blocks;
    std::size_t m_nextBlock = 0;
    std::vector<Word> m_words;
    const Word* m_next = nullptr;
    std::array<Word, 8> m_repeated{};
    std::uint64_t m_latest;
    Word m_lastEnd = 0;
    Word m_busyUntil = 0;            ///< with its calls so far, and our work after them
    std::optional<Word> m_nextStart; ///< of a call that has a time of its own, once that has been looked for
};

/// Splits text whose pieces end in, or are parted by, zero bytes.
Strings piecesOf(std::string_view text);

} // namespace clscope::trace
