// The layout of a .cltrace file, which docs/trace-file.md describes. It is what the traced processes have mapped.
#pragma once

#include "trace/format/functions.h"

#include <algorithm>
#include <bit>
#include <ctime>
#include <span>

namespace clscope::trace {

using Word = std::uint64_t;

inline constexpr std::string_view fileMagic = "clscope-trace\n";
inline constexpr std::uint32_t formatVersion = 2;
inline constexpr std::uint64_t page = 4096;
/// Names the trace to the recorder in each process.
inline constexpr const char* fileVariable = "CLSCOPE_TRACE";
/// Part of the path of every copy of the recorder, so that none takes another for the real loader.
inline constexpr const char* recorderFolderMark = "clscope-recorder-";

/// Every time in a trace is in nanoseconds on this clock.
inline std::uint64_t now()
{
    timespec time{};
    ::clock_gettime(CLOCK_MONOTONIC_RAW, &time);
    return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + static_cast<std::uint64_t>(time.tv_nsec);
}

/// Which commands get an event, and so device times.
enum class Timing : std::uint32_t {
    Automatic, ///< as All on a CPU, and as Sampled on other devices, where an event is dear
    All,
    Sampled, ///< as many short commands as cost little: at least one in 1,024
    None,
};
/// Of commands that are alike, so many come first.
inline constexpr int timedBeforeSampling = 8;

enum class Stop : std::uint32_t { No, SizeLimit, DiskFull, CannotWrite };

/// Whether calls are being recorded.
enum class Window : std::uint32_t {
    Open,
    Waiting, ///< only those that make and release objects are
    Closed,
};

/// The file's first page.
struct FileHead {
    char magic[16];
    std::uint32_t version;
    Timing timing;
    std::uint64_t start;
    std::uint64_t end; ///< 0 until the program has ended
    std::int64_t startedUnix;
    std::uint64_t next; ///< where the next block goes; a shorter file was cut
    std::uint64_t limit;
    std::uint64_t clockCost; ///< what reading the clock adds to the length of each call
    std::uint64_t dropped;   ///< calls that were not recorded
    Stop stop;
    std::uint32_t processes;
    std::uint32_t loads; ///< processes that loaded the recorder
    std::uint32_t pid;   ///< of the program
    std::int32_t exitStatus;
    std::int32_t signal;
    char cachedLoader[1024]; ///< libOpenCL.so.1 as the dynamic linker's cache has it
    // Version 1 has zeros from here on.
    Window window;
    Window wantedWindow;  ///< anyone may set it, and the tracer follows
    std::uint64_t opened; ///< 0 for from the start
    std::uint64_t closed; ///< 0 for at the end
    std::uint64_t startOnWallClock;
    std::uint64_t wallClockError; ///< at most; 0 if that clock is not synchronised
    std::uint64_t boot;           ///< the same for traces on one monotonic clock
    std::uint64_t rank;           ///< plus one; 0 for none
    std::uint64_t records;        ///< at least, once the tracer has counted them
    // The tracer lengthens the file ahead of need. A process that cannot open it has to wait for that.
    std::uint64_t sizeWanted;
    std::uint64_t sizeMade;
    std::uint64_t filled; ///< words in blocks that are not zero, counted with the records
    std::uint64_t series; ///< the same in a program's repeats, once they have ended well; 0 for none
};
static_assert(sizeof(FileHead) == 1224);

/// What a file holds. A wiped page takes away records, or if it held only the end of one, filled words.
struct Census {
    std::uint64_t records = 0;
    std::uint64_t filled = 0;

    void addFilled(std::span<const Word> words)
    {
        filled += words.size() - static_cast<std::size_t>(std::ranges::count(words, 0));
    }
};

inline constexpr Word blockMagic = 0x6b636f6c622d6c63; // "cl-block"
inline constexpr std::uint64_t largestBlock = 1 << 20;

/// The tracer reserves this much for its own notes before the program starts, so that it has room on a full disk.
inline constexpr std::uint64_t tracersBlock = 2 * page;
inline constexpr std::uint64_t endOfReserve = page + 3 * tracersBlock;

/// Blocks start on pages. Each belongs to one thread, and holds records until a zero word.
struct BlockHead {
    Word magic;
    std::uint32_t size;
    std::uint32_t process; ///< from 1, for pids are reused; 0 is the tracer
    std::uint32_t thread;  ///< from 0 in each process
    std::uint32_t tid;
};
static_assert(sizeof(BlockHead) == 24);
inline constexpr unsigned blockHeadWords = sizeof(BlockHead) / sizeof(Word);

/// A record's first word. It is stored last, so a record is there whole or not at all.
struct RecordHead {
    Word kind : 10;  ///< a place in the file's table of functions, or from `firstNote` a NoteKind's
    Word words : 10; ///< this one included
    Word dimensions : 2;
    Word blocking : 1;
    Word waits : 6;         ///< the record ends with this many events
    Word repeatsValues : 1; ///< a launch is known to have the offset and scalars of its thread's last
    Word liesApart : 1;     ///< a download may leave gaps on the host; a launch's offset is not its thread's last
    Word onlyShifts : 1;    ///< a launch is known to have the scalars of its thread's last, and another offset
    Word site : 32;         ///< for a call, its Site's number and its own time; for a note, the bytes of its text
};
static_assert(sizeof(RecordHead) == 8);

inline constexpr unsigned mostWaits = 63;
/// Above a site's number lies the time that the recorder itself took after the call: 8 times its binary logarithm.
inline constexpr unsigned siteBits = 24;

/// A float's bits are such a logarithm, to within a step.
constexpr std::uint8_t ownTimeCodeOf(std::uint64_t nanoseconds)
{
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(nanoseconds + 1));
    return static_cast<std::uint8_t>(std::min(255U, (bits >> 20) - 127 * 8 + 1));
}

/// A call's record goes on with its start, then with this.
struct Outcome {
    Word elapsed : 48; ///< one more than its nanoseconds; 0 while it is in progress
    std::int64_t result : 16;
};
inline constexpr unsigned callHeadWords = 3;

/// Follows the extras of a call that enqueues. Then come a launch's sizes, and then the events waited for.
struct CommandPart {
    Word event;  ///< 0 unless the program asked for one
    Word queued; ///< on the device's clock; stored last, and 0 where there are no times
    Word untilStart;
    std::int64_t duration; ///< or, if it is negative, the error that the command ended with
    float untilSubmit;
    float untilSeen; ///< from the call's start until the host knew that the command was done
};
inline constexpr unsigned commandWords = sizeof(CommandPart) / sizeof(Word);

/// One for each dimension of a launch.
struct WorkSize {
    Word global : 48;
    Word local : 16; ///< 0 for the driver's choice
};

inline constexpr unsigned firstNote = 512;
inline constexpr unsigned repeatKind = firstNote - 1;
inline constexpr unsigned repeatTimeBits = 26;

/// A quick call that is the same as an earlier one of its block, and is taken to be as long.
struct Repeat {
    Word kind : 10 = repeatKind;
    Word words : 10 = 1;
    Word hasReturned : 1 = 0;
    Word wordsBack : 17 = 0;         ///< to that one's record; 0 if this stands for no call
    Word later : repeatTimeBits = 0; ///< than that one's start, plus one; 0 for right after its thread's last call
};
static_assert(sizeof(Repeat) == 8 && largestBlock / sizeof(Word) <= 1 << 17);

inline constexpr unsigned noteHeadWords = 5;
inline constexpr std::size_t longestNoteText = 4000;

/// A note has four words, then text. Longer text goes on in More notes.
enum class NoteKind : std::uint16_t {
    More = firstNote,
    Process,    ///< pid, whether it is a fork, whether it has exited; its arguments, each ended by a zero byte
    Exit,       ///< in version 1: its exit handlers ran
    Module,     ///< load bias, first and last address; its path
    Site,       ///< its number; as text, its frames, innermost first: return addresses, then Python's
    Device,     ///< handle, type, compute units, whether it shares the host's memory; name, platform, driver, identity
    Queue,      ///< handle, device, the properties that the program asked for, whether only timed commands are profiled
    Kernel,     ///< handle, program, a bit for each argument that is known to be const, the flags below; its name
    Options,    ///< of the build that is about to be recorded
    Log,        ///< of the build that was just recorded
    Untraced,   ///< the name of a function that the program fetched or is linked to
    Freed,      ///< an address that clEnqueueSVMFree frees
    HostWork,   ///< the processor time that the thread used before the call that follows, and in how long
    Launched,   ///< by the tracer: the host's name, then the program's arguments
    SourceLine, ///< by version 1's tracer: process, site, line; file, function, module and caller
    StillAlive, ///< by the tracer: a process that outlived the program
    Remark,     ///< by the tracer or the recorder: something that the user should know
    Folder,     ///< by the tracer: where the program was started
    Functions,  ///< by the tracer: the table of functions
    Pause,      ///< the nanoseconds for which capturing held the thread up, since its last call
    Captured,   ///< by the tracer: a kernel's name, its set-up file if there is one, and a remark
    Explained,  ///< by the tracer: a kernel's name, and its explanation as JSON and as text
    PythonFrame, ///< what stands for it in a site, and its line; file and function
    Place,       ///< by the tracer: process, address, line; file, function and module. One for each inlined function.
    Stacks,      ///< by the tracer: as text, StackRecords, numbered from 1
    Samples,     ///< by the tracer: as text, SampleRecords
    Spawns,      ///< by the tracer: as text, SpawnRecords
    RangeBegin,  ///< its time and number; its name
    RangeEnd,    ///< its time and number
    OwnTime,     ///< the nanoseconds that the recorder took before the call that follows
    Waking,      ///< by the tracer: the nanoseconds that it takes to wake a thread, and one that is sampled
    OtherWork,   ///< by the tracer: the percentage of the processors that other programs took meanwhile
};

inline constexpr Word kernelPrints = 1;
inline constexpr Word kernelCooperates = 2;     ///< its work-items may touch each other's data
inline constexpr Word kernelKeepsVariables = 4; ///< its program may have variables that outlast a launch
inline constexpr Word kernelFeedsItself = 8;    ///< it writes an array, and reads it by another index
inline constexpr Word kernelUpdates = 16;       ///< it writes an array that it also reads

/// Of each language, a site has at most so many frames.
inline constexpr std::size_t siteFrames = 32;
/// Set in what stands for a Python frame, and in no address.
inline constexpr Word pythonFrameBit = Word{1} << 63;

/// A frame, on top of an earlier stack.
struct StackRecord {
    std::uint32_t parent; ///< 0 for none
    std::uint32_t place;  ///< the address of a Place of process 0
};

enum class HostState : std::uint8_t {
    Computing,
    Sleeping,
    InputOutput,
    Waiting, ///< for another thread or process
    // A reader tells these apart from the others.
    InOpenCl,
    DriversThread,
};

struct SampleRecord {
    std::uint64_t time;
    std::uint32_t pid;
    std::uint32_t tid;
    std::uint32_t stack;
    std::uint32_t microseconds : 24; ///< that it stands for
    std::uint32_t state : 8;
};

/// A thread or a process that another has started.
struct SpawnRecord {
    std::uint64_t time;
    std::uint32_t tid;
    std::uint32_t parent;
};

} // namespace clscope::trace
