#include "trace/start/open_trace.h"

#include "model/formatted.h"
#include "system/files.h"
#include "trace/format/call_clock.h"
#include "trace/request/file_names.h"
#include "trace/start/injection.h"

#include <filesystem>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/timex.h>
#include <unistd.h>

namespace clscope::trace::start {
namespace {

constexpr Bytes mostAhead = 16 * MiB;

std::uint64_t costOfReadingTheClock()
{
    CallClock clock;
    for (const auto learned = now() + 200'000; clock.read() < learned;) {
    }
    std::array<std::uint64_t, 101> gaps;
    for (auto& gap : gaps) {
        const auto before = clock.read();
        gap = clock.read() - before;
    }
    std::ranges::sort(gaps);
    return gaps[gaps.size() / 2];
}

/// What the system says of its own clock.
std::uint64_t wallClockError()
{
    timex state{};
    return ::adjtimex(&state) == TIME_ERROR ? 0 : 1000 * static_cast<std::uint64_t>(std::max(1L, state.maxerror));
}

} // namespace

OpenTrace::OpenTrace(std::string path, const Request& request) : m_path(std::move(path)), m_limit(request.sizeLimit)
{
    const auto refuse = [&](const std::string& cause) {
        abandon();
        throw LaunchError(launch_status::cannotStart, formatted("Cannot write {}: {}.", oneLine(request.file), cause));
    };
    std::error_code ignored;
    if (std::filesystem::exists(m_path, ignored)) {
        m_path = std::filesystem::canonical(m_path, ignored); // so that a link stays one
        if (!std::filesystem::is_regular_file(m_path, ignored))
            refuse("a trace is written in place, so it must be a regular file");
        const auto aside = formatted("{}.{}.old", m_path, ::getpid());
        if (::access(m_path.c_str(), W_OK) != 0 || ::rename(m_path.c_str(), aside.c_str()) != 0)
            refuse(std::strerror(errno));
        m_setAside = aside;
    }
    m_descriptor = ::open(m_path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (struct stat old{}; !m_setAside.empty() && ::stat(m_setAside.c_str(), &old) == 0)
        ::fchmod(m_descriptor, old.st_mode & 0777);
    const Bytes reserved = endOfReserve;
    if (const int error = m_descriptor < 0 ? errno : ::posix_fallocate(m_descriptor, 0, reserved))
        refuse(std::strerror(error));
    void* mapped = ::mmap(nullptr, page, PROT_READ | PROT_WRITE, MAP_SHARED, m_descriptor, 0);
    if (mapped == MAP_FAILED)
        refuse(std::strerror(errno));
    ::flock(m_descriptor, LOCK_EX);

    m_head = new (mapped) FileHead{.version = formatVersion,
                                   .timing = request.timing,
                                   .start = now(),
                                   .startedUnix = std::time(nullptr),
                                   .next = reserved,
                                   .limit = m_limit - std::min(m_limit / 16, MiB), // the rest is for our own notes
                                   .clockCost = costOfReadingTheClock()};
    m_head->window = m_head->wantedWindow = request.delay > 0 ? Window::Waiting : Window::Open;
    m_head->wallClockError = wallClockError();
    m_head->boot = std::hash<std::string>()(firstLine("/proc/sys/kernel/random/boot_id"));
    m_head->rank = ownRank() ? *ownRank() + 1 : 0;
    fileMagic.copy(m_head->magic, sizeof m_head->magic);
    cachedLoader().copy(m_head->cachedLoader, sizeof m_head->cachedLoader - 1);
}

OpenTrace::~OpenTrace()
{
    flush();
    ::munmap(m_head, page);
    if (m_committed)
        ::close(m_descriptor);
    else
        abandon();
}

void OpenTrace::abandon()
{
    if (m_descriptor >= 0 && ::close(m_descriptor) == 0)
        ::unlink(m_path.c_str());
    if (!m_setAside.empty())
        ::rename(m_setAside.c_str(), m_path.c_str());
}

void OpenTrace::commit()
{
    m_committed = true;
    flush();
    if (!m_setAside.empty())
        ::unlink(m_setAside.c_str());
}

void OpenTrace::end(const Ending& ending)
{
    m_head->exitStatus = ending.status;
    m_head->signal = ending.signal;
    publish(m_head->end, now());
}

void OpenTrace::lengthen()
{
    const Bytes next = std::atomic_ref(m_head->next);
    const Bytes ahead = std::clamp(3 * (next - std::exchange(m_lastNext, next)), largestBlock, mostAhead);
    const Bytes from = std::max<Bytes>(m_head->sizeMade, endOfReserve);
    const Bytes to = std::min<Bytes>(next + 2 * ahead, m_head->limit / page * page);
    if (next == endOfReserve || from >= std::min(next + ahead, to))
        return;
    const auto [offset, size] = std::pair(static_cast<off_t>(from), to - from);
    if (::posix_fallocate(m_descriptor, offset, static_cast<off_t>(size)) != 0) {
        if (std::atomic_ref(m_head->sizeWanted) > from)
            m_head->stop = Stop::DiskFull;
        return;
    }
    publish(m_head->sizeMade, to);
    // A fresh page takes as long to come by as to fill with records. This way the program finds it ready.
    void* pages = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, m_descriptor, offset);
    ::madvise(pages, size, populateForWriting);
    ::munmap(pages, size);
}

void OpenTrace::trim()
{
    // While `next` is past the limit, a process that lives on cannot take a block that is about to go.
    const Bytes used = std::atomic_ref(m_head->next).exchange(m_limit);
    if (::lseek(m_descriptor, 0, SEEK_END) > static_cast<off_t>(used) &&
        ::ftruncate(m_descriptor, static_cast<off_t>(used)) == 0)
        m_head->sizeMade = used;
    publish(m_head->next, used);
}

std::vector<std::uint32_t> OpenTrace::newThreads()
{
    std::vector<std::uint32_t> threads;
    for (BlockHead block{}; m_seen < std::atomic_ref(m_head->next) &&
                            ::pread(m_descriptor, &block, sizeof block, static_cast<off_t>(m_seen)) > 0 &&
                            block.magic == blockMagic && block.size > 0;
         m_seen += block.size)
        threads.push_back(block.tid);
    return threads;
}

void OpenTrace::finish(const Census& ofProcesses)
{
    closeBlock();
    trim();
    m_head->filled = ofProcesses.filled + m_own.filled;
    m_head->records = ofProcesses.records + m_own.records;
    ::flock(m_descriptor, LOCK_UN);
}

bool OpenTrace::addBlock()
{
    Bytes offset = m_offset ? m_offset + tracersBlock : page;
    if (offset >= endOfReserve) {
        std::atomic_ref next(m_head->next);
        if (next + tracersBlock > m_limit ||
            ::posix_fallocate(m_descriptor, static_cast<off_t>(next.load()), tracersBlock) != 0)
            return false;
        offset = next.fetch_add(tracersBlock);
    }
    closeBlock();
    m_offset = offset;
    m_block.assign(tracersBlock / sizeof(Word), 0);
    const BlockHead head{blockMagic, tracersBlock};
    std::memcpy(m_block.data(), &head, sizeof head);
    m_used = blockHeadWords;
    return true;
}

void OpenTrace::flush()
{
    if (!m_block.empty() && ::pwrite(m_descriptor, m_block.data(), tracersBlock, static_cast<off_t>(m_offset)) < 0)
        m_head->stop = Stop::CannotWrite;
}

void OpenTrace::closeBlock()
{
    flush();
    if (!m_block.empty())
        m_own.addFilled(std::span(m_block).subspan(blockHeadWords));
    m_block.clear();
}

void OpenTrace::note(NoteKind note, const NoteWords& words, std::string_view text)
{
    const auto room = [this](std::size_t size) -> Word* {
        if (m_used + size > m_block.size() && !addBlock())
            return nullptr;
        m_used += size;
        ++m_own.records;
        return &m_block[m_used - size];
    };
    writeNote(room, note, words, text);
}

} // namespace clscope::trace::start
