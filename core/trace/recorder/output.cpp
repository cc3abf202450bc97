#include "trace/recorder/output.h"

#include "trace/recorder/thread.h"

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <mutex>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace clscope::recorder {
namespace {

constexpr std::uint64_t smallestBlock = 2 * page;

FileHead* head = nullptr;
char tracePath[PATH_MAX];
ino_t traceInode = 0;
bool isFork = false;
std::atomic<std::uint32_t> processNumber{0};
std::atomic<std::uint32_t> threadCount{0};
Word* processNote = nullptr;

/// The file is opened for each block, so that the program sees no descriptor of ours, and cannot close one.
struct OpenTrace {
    int descriptor = ::open(tracePath, O_RDWR | O_CLOEXEC);
    int error = descriptor < 0 ? errno : 0;
    struct stat status{};

    OpenTrace() { ::fstat(descriptor, &status); }
    ~OpenTrace() { ::close(descriptor); }
    OpenTrace(const OpenTrace&) = delete;
    OpenTrace& operator=(const OpenTrace&) = delete;
};

std::nullptr_t stopFor(Stop cause)
{
    auto unstopped = Stop::No;
    std::atomic_ref(head->stop).compare_exchange_strong(unstopped, cause);
    return nullptr;
}

/// Passing the process's own limit on file sizes would kill it with SIGXFSZ.
std::uint64_t sizeLimit()
{
    rlimit own{RLIM_INFINITY, RLIM_INFINITY};
    ::getrlimit(RLIMIT_FSIZE, &own);
    return std::min<std::uint64_t>(head->limit, own.rlim_cur);
}

/// For a process that has run out of descriptors, or has dropped its privileges. The head's mapping can be made again,
/// and longer, with no file.
void* mapThroughTheHead(std::uint64_t offset, std::uint64_t size)
{
    std::atomic_ref wanted(head->sizeWanted);
    for (auto seen = wanted.load(); seen < offset + size && !wanted.compare_exchange_weak(seen, offset + size);) {
    }
    for (int milliseconds = 0; std::atomic_ref(head->sizeMade) < offset + size; ++milliseconds)
        if (milliseconds == 2000 || std::atomic_ref(head->stop) != Stop::No)
            return stopFor(Stop::CannotWrite);
        else
            ::usleep(1000);
    auto* whole = static_cast<char*>(::mremap(head, 0, offset + size, MREMAP_MAYMOVE));
    if (whole == MAP_FAILED)
        return stopFor(Stop::CannotWrite);
    ::munmap(whole, offset);
    return whole + offset;
}

void* mapBlock(std::uint64_t size)
{
    const OpenTrace file;
    const bool isOutOfReach = file.error == EMFILE || file.error == ENFILE || file.error == EACCES;
    if (!isOutOfReach && file.status.st_ino != traceInode) // it is gone, or a later trace has taken its name
        return stopFor(Stop::CannotWrite);
    std::atomic_ref next(head->next);
    auto offset = next.load();
    do {
        if (offset + size > sizeLimit())
            return stopFor(Stop::SizeLimit);
    } while (!next.compare_exchange_weak(offset, offset + size));
    if (isOutOfReach)
        return mapThroughTheHead(offset, size);

    // Storing to a mapped page that the disk has no room for would kill the program with SIGBUS.
    int error = EINTR;
    while (error == EINTR)
        error = ::posix_fallocate(file.descriptor, static_cast<off_t>(offset), static_cast<off_t>(size));
    if (error)
        return stopFor(error == ENOSPC || error == EDQUOT ? Stop::DiskFull : Stop::CannotWrite);
    void* block =
        ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor, static_cast<off_t>(offset));
    if (block == MAP_FAILED)
        return stopFor(Stop::CannotWrite);
    ::madvise(block, size, populateForWriting); // far cheaper than a fault for each page
    return block;
}

/// The first thread to ask gets `isNew`.
std::uint32_t numberOfProcess(bool& isNew)
{
    if (processNumber == 0) {
        std::uint32_t none = 0;
        isNew = processNumber.compare_exchange_strong(none, ++std::atomic_ref(head->processes));
    }
    return processNumber;
}

void noteProcess(Output& output)
{
    char arguments[longestNoteText];
    const int descriptor = ::open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    const auto length = ::read(descriptor, arguments, sizeof arguments);
    ::close(descriptor);
    output.note(NoteKind::Process, {static_cast<Word>(::getpid()), isFork},
                {arguments, static_cast<std::size_t>(std::max<ssize_t>(length, 0))});
}

} // namespace

FileHead* fileHead()
{
    return head;
}

Window windowNow()
{
    return head ? std::atomic_ref(head->window).load(std::memory_order_relaxed) : Window::Closed;
}

void openTrace()
{
    const char* path = std::getenv(fileVariable);
    if (!path || std::strlen(path) >= sizeof tracePath)
        return;
    std::strcpy(tracePath, path);
    const OpenTrace file;
    if (file.status.st_size < static_cast<off_t>(page))
        return;
    auto* mapped =
        static_cast<FileHead*>(::mmap(nullptr, page, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor, 0));
    if (mapped == MAP_FAILED || fileMagic != mapped->magic || mapped->version != formatVersion)
        return;
    traceInode = file.status.st_ino;
    head = mapped;
    ++std::atomic_ref(head->loads);
}

void restartOutput()
{
    isFork = true;
    processNumber = 0;
    threadCount = 0;
}

bool hasThreads()
{
    return threadCount.load(std::memory_order_relaxed) > 1;
}

void noteExit()
{
    if (processNote && processNote[1] == static_cast<Word>(::getpid())) // the child of a vfork has our memory
        publish(processNote[3], Word{1});
}

bool Output::grow()
{
    if (std::atomic_ref(head->stop).load() != Stop::No || std::atomic_ref(head->end).load() != 0 ||
        windowNow() == Window::Closed)
        return false;
    const Unnoticed unnoticed;
    // Blocks grow with what the thread has written, so that at most a fifth of a trace is unused.
    const auto size = std::clamp(m_written / 4 / page * page, smallestBlock,
                                 std::clamp(head->limit / 16 / page * page, smallestBlock, largestBlock));
    auto* block = static_cast<BlockHead*>(mapBlock(size));
    if (!block)
        return false;
    if (m_written == 0)
        m_thread = threadCount++;
    m_blockPosition = m_written / sizeof(Word);
    m_written += size;
    if (m_keeping)
        m_kept.push_back(m_block);
    m_next = reinterpret_cast<Word*>(block + 1);
    m_end = reinterpret_cast<Word*>(block) + size / sizeof(Word);

    bool isNew = false;
    *block = {0, static_cast<std::uint32_t>(size), numberOfProcess(isNew), m_thread,
              static_cast<std::uint32_t>(::gettid())};
    publish(block->magic, blockMagic);
    m_block.reset(block, [=](void* start) {
        if (!isNew) // the process's own note stays mapped, for its exit
            ::munmap(start, size);
    });
    if (isNew) {
        processNote = m_next;
        noteProcess(*this);
    }
    return true;
}

void Output::note(NoteKind note, const NoteWords& words, std::string_view text)
{
    writeNote([this](std::size_t size) { return room(size); }, note, words, text);
}

} // namespace clscope::recorder
