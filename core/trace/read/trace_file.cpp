#include "trace/read/trace_file.h"

#include "model/errors.h"
#include "model/formatted.h"

#include <cstring>
#include <map>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace clscope::trace {
namespace {

/// Empty if nothing is wrong.
std::string problemWith(const struct stat& status, const FileHead& head)
{
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? "is a folder" : "is not a regular file";
    if (status.st_size == 0)
        return "is empty";
    if (std::string_view(head.magic, fileMagic.size()) != fileMagic)
        return head.magic[0] == '{' ? "is JSON, such as results or a Perfetto export, and not a .cltrace"
                                    : "is not a CLScope trace, or has been changed as if it were text";
    if (static_cast<Bytes>(status.st_size) < sizeof head)
        return "is cut short before its first record";
    if (head.version > formatVersion)
        return formatted("is a trace of version {}, from a newer CLScope; this one reads up to version {}",
                         head.version, formatVersion);
    if (static_cast<Bytes>(status.st_size) > largestTraceFile)
        return "is larger than the limit of " + formatBytes(largestTraceFile);
    const bool endIsSane = std::ranges::all_of(std::array{head.end, head.opened, head.closed}, [&](Word time) {
        return time == 0 || time - head.start < static_cast<Word>(never);
    });
    if (head.version == 0 || head.timing > Timing::None || head.stop > Stop::CannotWrite ||
        head.window > Window::Closed || !endIsSane)
        return "has a damaged head";
    return {};
}

} // namespace

TraceFile::TraceFile(const std::string& path) : m_descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK))
{
    if (m_descriptor < 0)
        throw InputError(formatted("Cannot read {}: {}.", oneLine(path), std::strerror(errno)));
    m_beingWritten = ::flock(m_descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    ::flock(m_descriptor, LOCK_UN);
    const auto got = ::pread(m_descriptor, &m_head, sizeof m_head, 0);
    struct stat status{};
    ::fstat(m_descriptor, &status);
    m_size = static_cast<Bytes>(status.st_size);
    if (const auto problem = got < 0 && S_ISREG(status.st_mode) ? "cannot be read" : problemWith(status, m_head);
        !problem.empty()) {
        ::close(m_descriptor);
        throw InputError(formatted("{} {}.", oneLine(path), problem));
    }
    m_layouts = layoutsOf(m_head.version == 1 ? std::string(tableOfVersionOne) : storedTable());
    census = {};
    if (m_head.sizeMade != 0) // the tracer has lengthened it ahead of need
        m_size = std::min<Bytes>(m_size, std::max(m_head.next, endOfReserve));
}

std::string TraceFile::storedTable()
{
    std::vector<StoredBlock> reserve;
    for (auto offset = page; offset < endOfReserve; offset += tracersBlock)
        reserve.push_back({offset, {.size = tracersBlock}});
    for (RecordStream stream(*this, reserve); !stream.atEnd();)
        if (auto note = stream.takeNote(); note.note == NoteKind::Functions) {
            damaged = false; // the rest of the reserve may be unused. Reading it in earnest will tell.
            return std::move(note.text);
        }
    damaged = m_head.end != 0; // or the tracer has yet to write it
    return functionTable();
}

TraceFile::~TraceFile()
{
    ::close(m_descriptor);
}

std::vector<std::vector<StoredBlock>> TraceFile::threads()
{
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<StoredBlock>> byThread;
    for (std::uint64_t offset = page; offset < m_size;) {
        BlockHead head{};
        if (::pread(m_descriptor, &head, sizeof head, static_cast<off_t>(offset)) <= 0)
            break;
        const bool valid =
            head.magic == blockMagic && head.size >= page && head.size <= largestBlock && head.size % page == 0;
        if (valid)
            byThread[{head.process, head.thread}].push_back({offset, head});
        else if (head.magic != 0 ||
                 (offset >= endOfReserve && endedCleanly())) // or a process died before it began its block
            damaged = true;
        offset += valid ? head.size : page;
    }
    std::vector<std::vector<StoredBlock>> lists;
    for (auto& [thread, blocks] : byThread)
        lists.push_back(std::move(blocks));
    return lists;
}

bool TraceFile::endedCleanly() const
{
    return m_head.end != 0 && m_head.signal == 0 && m_head.stop == Stop::No && m_head.closed == 0 && !m_beingWritten;
}

void TraceFile::read(const StoredBlock& block, std::vector<Word>& words)
{
    words.resize((block.head.size - sizeof block.head) / sizeof(Word));
    const auto got = ::pread(m_descriptor, words.data(), words.size() * sizeof(Word),
                             static_cast<off_t>(block.offset + sizeof block.head));
    words.resize(static_cast<std::size_t>(std::max<ssize_t>(got, 0)) / sizeof(Word));
    census.addFilled(words);
}

CommandPart CallRecord::command() const
{
    CommandPart part;
    std::memcpy(&part, words + callHeadWords + layout.commandPart, sizeof part);
    return part;
}

WorkSize CallRecord::workSize(unsigned dimension) const
{
    return std::bit_cast<WorkSize>(words[callHeadWords + layout.commandPart + commandWords + dimension]);
}

RecordStream::RecordStream(TraceFile& file, std::vector<StoredBlock> blocks)
    : m_file(&file), m_blocks(std::move(blocks)), m_latest(file.head().start)
{
    settle();
}

const Word* RecordStream::originalOf(const Word* repeat) const
{
    const Word back = std::bit_cast<Repeat>(*repeat).wordsBack;
    if (back < callHeadWords || back > static_cast<Word>(repeat - m_words.data()))
        return nullptr;
    const auto head = std::bit_cast<RecordHead>(*(repeat - back));
    return head.kind < repeatKind && head.words <= std::min(back, m_repeated.size()) ? repeat - back : nullptr;
}

Word RecordStream::startAfter(const Word* record) const
{
    const Word* end = m_words.data() + m_words.size();
    for (Word length = 1; length > 0 && length < static_cast<Word>(end - record);) {
        const auto head = std::bit_cast<RecordHead>(*(record += length));
        length = head.words;
        const Word later = head.kind == repeatKind ? std::bit_cast<Repeat>(*record).later : 0;
        if (const Word* original = later ? originalOf(record) : nullptr)
            return original[1] + later - 1;
        if (head.kind < repeatKind)
            return end - record > 1 ? record[1] : 0;
    }
    return 0;
}

bool RecordStream::expand(const Word* repeat)
{
    const Word* original = originalOf(repeat);
    if (!original)
        return false;
    const auto given = std::bit_cast<Repeat>(*repeat);
    std::copy_n(original, std::bit_cast<RecordHead>(*original).words, m_repeated.begin());
    if (given.later || !m_nextStart)
        m_nextStart = startAfter(repeat);
    const Word next = *m_nextStart;
    const Word start = m_repeated[1] = given.later ? original[1] + given.later - 1
                                                   : std::max(m_latest, std::min(m_busyUntil, next ? next : m_lastEnd));
    const Word untilNext = std::max(start, next) - start;
    m_repeated[2] = std::bit_cast<Word>(
        Outcome{given.hasReturned ? std::min<Word>(std::bit_cast<Outcome>(original[2]).elapsed, untilNext + 1) : 0});
    return isWhole(m_repeated.data(), m_repeated.size());
}

bool RecordStream::isWhole(const Word* record, std::size_t room)
{
    const auto head = std::bit_cast<RecordHead>(*record);
    if (head.words > room)
        return false;
    if (head.kind >= firstNote)
        return head.words == noteHeadWords + divideUp(head.site, sizeof(Word));
    if (head.kind == repeatKind)
        return head.words == 1 && expand(record);
    if (head.kind >= m_file->layouts().size())
        return false;
    const auto& layout = m_file->layouts()[head.kind];
    if (head.words !=
            callHeadWords + layout.commandPart + (layout.enqueues ? commandWords : 0) + head.dimensions + head.waits ||
        (layout.function && (head.dimensions > 0) != (infoOf(*layout.function).action == Action::Launch)))
        return false;
    // A thread's calls start in order, and within the program's life, give or take processes that outlive it.
    const CallRecord call{record, layout};
    const auto& file = m_file->head();
    const Word longest = file.end ? std::min<Word>(never, 2 * (file.end - file.start) + 60'000'000'000) : never;
    if (call.start() < m_latest || call.start() - file.start >= longest ||
        call.outcome().elapsed >= longest - (call.start() - file.start))
        return false;
    m_latest = call.start();
    m_lastEnd = std::max(m_lastEnd, m_latest + std::max<Word>(1, call.outcome().elapsed) - 1);
    m_busyUntil = m_lastEnd + static_cast<Word>(ownTimes[call.ownTimeCode()]);
    if (record != m_repeated.data())
        m_nextStart.reset();
    return true;
}

bool RecordStream::isUnused(std::span<const Word> rest) const
{
    // A thread moves to a new block only for a record that does not fit, and none is longer than this.
    constexpr std::size_t longestRecord = noteHeadWords + longestNoteText / sizeof(Word);
    const bool isLast = m_nextBlock == m_blocks.size();
    if (rest.front() != 0 || (!isLast && rest.size() >= longestRecord))
        return false;
    const std::size_t halfWritten = m_file->endedCleanly() ? 0 : longestRecord;
    return m_file->isBeingWritten() ||
           std::ranges::all_of(rest.subspan(std::min(rest.size(), halfWritten)), [](Word word) { return word == 0; });
}

void RecordStream::settle()
{
    for (;;) {
        const auto room = m_next ? static_cast<std::size_t>(m_words.data() + m_words.size() - m_next) : 0;
        if (room > 0 && *m_next == std::bit_cast<Word>(Repeat{})) {
            ++m_next;
            continue;
        }
        if (room > 0 && *m_next != 0 && isWhole(m_next, room))
            return;
        if (room > 0 && !isUnused({m_next, room}))
            m_file->damaged = true;
        if (m_nextBlock == m_blocks.size()) {
            m_next = nullptr;
            m_words = std::vector<Word>();
            return;
        }
        m_file->read(m_blocks[m_nextBlock++], m_words);
        m_next = m_words.data();
    }
}

void RecordStream::skip()
{
    m_next += std::bit_cast<RecordHead>(*m_next).words;
    ++m_file->census.records;
    settle();
}

NoteRecord RecordStream::takeNote()
{
    NoteRecord note{static_cast<NoteKind>(std::bit_cast<RecordHead>(*m_next).kind)};
    std::copy_n(m_next + 1, note.words.size(), note.words.begin());
    do {
        note.text.append(reinterpret_cast<const char*>(m_next + noteHeadWords),
                         std::bit_cast<RecordHead>(*m_next).site);
        skip();
    } while (!atEnd() && std::bit_cast<RecordHead>(*m_next).kind == static_cast<Word>(NoteKind::More));
    return note;
}

Strings piecesOf(std::string_view text)
{
    text.remove_suffix(text.ends_with('\0'));
    return text.empty() ? Strings() : split(text, '\0');
}

} // namespace clscope::trace
