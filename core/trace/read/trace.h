// A trace in memory: what a program called, and what its devices did, on one clock.
#pragma once

#include "model/units.h"
#include "trace/read/host_side.h"
#include "trace/read/stacks.h"

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <utility>

namespace clscope::trace {

// There may be tens of millions of calls and commands, so they are packed.

struct Call {
    Time start : 48;
    Time thread : 16;
    Time end : 48; ///< the trace's end, if it never returned
    Time result : 16;
    Index link; ///< what it acts on, or none. The functions below say in which list.
    Index site : 23;
    Index unfinished : 1;
    Index function : 8;

    const FunctionInfo& info() const { return functions[function]; }
    Span span() const { return {start, end}; }

    // Each is none for a call of another kind.
    Index command() const { return info().enqueues() ? link : none; }
    Index memory() const { return linkIf(Action::CreateBuffer, Action::Free); }
    Index program() const { return linkIf(Action::CreateProgramFromSource, Action::ProgramInfo); }
    Index kernel() const
    {
        return info().action == Action::RecordLaunch ? link : linkIf(Action::CreateKernel, Action::SetArgument);
    }
    Index finishedQueue() const { return linkIf(Action::Finish, Action::Finish); }
    /// Of the run of polls that this call begins.
    Index lastPoll() const { return linkIf(Action::EventInfo, Action::EventInfo); }

    bool hasCommand() const { return command() != none; }
    bool beginsPolling() const { return lastPoll() != none; }
    Index linkIf(Action first, Action last) const
    {
        return info().action >= first && info().action <= last ? link : none;
    }
};

enum class Timed : std::uint8_t {
    No, ///< it is placed where its call ended, with no length
    ByEvent,
    ByEstimate, ///< from the timed ones of its like
};

struct Command {
    Time start : 48;
    Time queue : 16;
    Time end : 48;
    Timed timed : 8;
    bool firstUse : 1;      ///< of a buffer
    bool moves : 1;         ///< `data` is a place among the moves, and not among the bindings
    bool repeatsValues : 1; ///< a launch is known to have the offset and scalars of its thread's last
    bool shifts : 1;        ///< or to have another offset
    bool onlyShifts : 1;    ///< and then those scalars all the same
    Index call;
    Index work;
    Index data = 0;

    Span span() const { return {start, end}; }
};
static_assert(sizeof(Call) == 24 && sizeof(Command) == 32);

/// Bytes of a memory, by whatever handle they were reached: `memory` is never a sub-buffer or a view.
struct Range {
    Index memory = none;
    bool exact = true; ///< or else what is touched lies somewhere within it
    Bytes offset = 0;
    Bytes size = 0;

    bool overlaps(const Range& other) const
    {
        return memory == other.memory && offset < other.offset + other.size && other.offset < offset + size;
    }
    auto operator<=>(const Range&) const = default;
};

/// Each is 0 if it was not taken.
struct Hashes {
    Word sampled = 0;
    Word whole = 0;

    bool differFrom(const Hashes& other) const
    {
        return (sampled && other.sampled && sampled != other.sampled) || (whole && other.whole && whole != other.whole);
    }
};

/// What a transfer, fill, map or unmap touches.
struct Move {
    Range source;
    Range target;
    Word host = 0; ///< an address, if the host is one side
    Hashes hashes;
    Index map = none;        ///< for an unmap, the call that it undoes
    bool leavesGaps = false; ///< between a download's rows on the host
};

/// What any other command can touch.
struct Binding {
    std::vector<Range> reads; ///< with those that it may write
    std::vector<Range> writes;
    bool reachesHost = false;    ///< the host sees some of it with no command
    bool unknown = false;        ///< it may touch anything
    bool prints = false;         ///< which shows only at a wait
    bool keepsVariables = false; ///< of its program, through which it may pass data to any later launch
    auto operator<=>(const Binding&) const = default;
};
inline constexpr Index touchesNothing = 0;
inline constexpr Index touchesAnything = 1;

enum class WorkKind : std::uint8_t { Kernel, Replay, Transfer, Fill, Other };
enum class Direction : std::uint8_t { Upload, Download, Copy };
enum class Route : std::uint8_t {
    PagedDirect,
    PinnedDirect,
    PagedMapped,
    PinnedMapped,
    CopyHostPointer,
    Svm,
    SvmMapped,
    Usm,
    Device
};

const char* nameOf(Direction direction);
const char* nameOf(Route route);

/// What a command does. Commands that are alike share one.
struct Work {
    WorkKind kind = WorkKind::Other;
    Direction direction = Direction::Copy;
    Route route = Route::Device;
    Function function{};
    bool blocking = false;
    bool image = false;
    std::uint8_t dimensions = 0;
    Index kernel = none; ///< or for a replay, its recording
    Bytes bytes = 0;
    std::array<std::uint64_t, 3> global{};
    std::array<std::uint16_t, 3> local{}; ///< 0 for the driver's choice
    bool mapsToWrite = false;             ///< and not to read, though it brings the old contents all the same

    double items() const;
    bool crossesTheLink() const { return kind == WorkKind::Transfer && direction != Direction::Copy; }
    auto operator<=>(const Work&) const = default;
};

/// What a command buffer holds.
struct Recording {
    std::vector<Index> kernels; ///< once for each launch
    bool hasOthers = false;
};

struct Process {
    std::uint32_t pid = 0;
    Strings command;
    bool died = false;
    bool stillRunning = false;
    std::vector<Index> inProgress; ///< calls
    Index lastCall = none;
    Index unseenFrom = none; ///< the call after which it may enqueue commands that are not in the trace
    Index part = 0;
    bool takesTurns = false; ///< its threads do, to enter the driver
};

struct Thread {
    Index process;
    std::uint32_t tid;
};

struct TracedDevice {
    std::string name;
    std::string platform;
    std::string driver;
    bool isCpu = false;
    bool sharesHostMemory = false;
    std::uint64_t computeUnits = 1;
    std::string identity; ///< tells it from its twins
    Index peer = none;    ///< the device that has its role in the first file, if it is another file's

    bool isLike(const TracedDevice& other) const
    {
        return std::tie(name, platform, driver, computeUnits) ==
               std::tie(other.name, other.platform, other.driver, other.computeUnits);
    }
};

struct Queue {
    Index process;
    Index device;
    bool outOfOrder = false;
    bool profiling = false;       ///< as the program asked
    bool profilesUntimed = false; ///< we had it profile the commands that we did not time, too
};

struct Memory {
    Bytes bytes = 0;
    bool onHost = false; ///< pinned, or the program's own
    bool image = false;
    bool needsNoCommand = false;    ///< for the host, or another API, to see and change its contents
    bool byAddress = false;         ///< SVM or USM. Any may point to any other, so all ranges name the process's first.
    bool copiesHost = false;        ///< making it was an upload
    bool outlivesItsHandle = false; ///< the program has released it, but not a sub-buffer of it
    bool refusesWrites = false;     ///< from the host, once it is made
    bool wasRetained = false;       ///< so that not every release is its last
    bool callsBack = false;         ///< when it is destroyed
    bool restsOnConst = false;      ///< only a declaration kept some kernel from writing it
    Index context = none;           ///< the call that made it
    Index parent = none;            ///< of a sub-buffer, or an image that is made from a buffer
    Index created = none;           ///< calls
    Index released = none;
    Index firstUse = none;
    Index lastUse = none; ///< also through a view, or an address
    Word host = 0;        ///< the address of what it was made from
    Hashes hashes;        ///< of that

    /// A buffer over memory that the host, or another API, owns.
    bool wrapsOtherMemory() const { return needsNoCommand && !byAddress; }
};

struct Program {
    Index process = 0;
    Word source = 0;      ///< a hash; 0 if it was made from anything else
    Word identity = 0;    ///< the same for programs of the same code and options
    Index context = none; ///< the call that made it
    Index lastLaunch = none;
    bool fetchedBinary = false;
    bool toldLimits = false; ///< of a kernel's work-groups

    bool launched() const { return lastLaunch != none; }
};

/// Kernels of one name are one only if their programs have the same code.
struct TracedKernel {
    std::string name;
    Index twin = 0;           ///< from 1 among those of its name, or 0 if it is alone
    bool cooperates = false;  ///< its work-items may touch each other's data
    bool feedsItself = false; ///< it writes an array, and reads it by another index
    Word program = 0;         ///< its identity
    bool updates = false;     ///< it writes an array that it also reads

    /// "blur", or "fft (program 2)"
    std::string label() const;
};

struct Build {
    Index call;
    Index program;
    std::string options;
    std::string log;
};

/// A command's moments before it started, in nanoseconds after its call began.
struct QueueTimes {
    Index call;
    float queued;
    float submitted;
};

/// How a thread spent the time before a call.
struct HostWork {
    Index call;
    Time computed;
    Time within = 0; ///< the time that this was measured over; 0 for since its last wait
};

/// What became of a kernel that was to be captured.
struct CapturedKernel {
    std::string kernel;
    std::string setup; ///< its file on the traced host; empty if it was not captured
    std::string remark;
    std::string explanation; ///< as JSON; empty if there is none
    std::string brief;       ///< the same as text, or why there is none
};

enum class TraceStatus { Complete, Interrupted, Truncated };
const char* nameOf(TraceStatus status);

/// What the head of the file says, which is quick to read.
struct Origin {
    std::string host;
    Strings command;
    std::string started; ///< ISO 8601, UTC
    double seconds = 0;  ///< that the program ran for; 0 if it was not seen to end
    Timing timing = Timing::Automatic;
    bool recording = false;        ///< it is still being written
    std::optional<int> exitStatus; ///< as a shell reports it; none if the tracer did not see the end
    int signal = 0;
    std::uint32_t pid = 0;
    std::optional<std::uint64_t> rank;
    Word series = 0;              ///< the same in a program's repeats
    Window window = Window::Open; ///< it stays open to the end, unless it is closed while the program runs on
    TraceStatus status = TraceStatus::Complete;
};

/// What each of a trace's `ownTimeCodes` stands for.
extern const std::array<Time, 256> ownTimes;

struct Trace : Origin {
    Trace() = default;
    Trace(const Trace&) = delete; // it is shared, never copied
    Trace& operator=(const Trace&) = delete;

    std::string folder; ///< where the program was started
    Time duration = 0;
    Span recorded; ///< before it, only the calls that made objects were
    std::vector<Part> parts;
    Time clockCost = 0; ///< part of the length of each call
    std::uint64_t dropped = 0;
    Strings remarks; ///< what is missing or doubtful, and why

    std::vector<Call> calls;                ///< by start
    std::vector<Command> commands;          ///< by start
    std::vector<std::uint8_t> ownTimeCodes; ///< by call; may be empty
    std::vector<float> turnWaits;           ///< by call: how long it queued behind other threads; may be empty
    std::map<Index, Time> pauses;           ///< for capturing, by the call that they follow
    std::vector<CapturedKernel> captures;
    std::vector<Work> works;
    std::vector<Recording> recordings;
    std::vector<TracedKernel> kernels;
    std::vector<Move> moves;
    std::vector<Binding> bindings{{}, {.unknown = true}};
    std::vector<Site> sites;
    Stacks stacks;
    std::vector<Index> callStacks; ///< by call; may be empty
    std::vector<Sample> samples;   ///< by time
    std::vector<SampledThread> sampledThreads;
    std::vector<MarkedRange> ranges; ///< by start
    Strings rangeNames;
    std::vector<Process> processes;
    std::vector<Thread> threads;
    std::vector<TracedDevice> devices;
    std::vector<Queue> queues;
    std::vector<Memory> memories;
    std::vector<Program> programs;
    std::vector<Build> builds;
    std::vector<std::pair<Index, int>> failedCommands; ///< calls, with the errors that their commands ended in
    std::vector<Index> unreleasedEvents;               ///< the calls that handed them out

    std::set<Index> probes;         ///< calls that asked for too much, and were at once tried again until they worked
    std::vector<HostWork> hostWork; ///< by call

    /// A call, and the call that made an event which it waits for; by the first. none stands for unknown events.
    std::vector<std::pair<Index, Index>> awaited;
    std::map<Index, Index> userEvents; ///< the calls that set them, by those that made them
    std::vector<Index> calledBack;     ///< calls whose commands run a callback when they end

    std::vector<QueueTimes> queueTimes; ///< by call; only with Detail::Full

    const Command& commandOf(const Call& call) const { return commands[call.link]; }
    Index indexOf(const Call& call) const { return static_cast<Index>(&call - calls.data()); }
    Index deviceIndexOf(const Command& command) const { return queues[static_cast<std::size_t>(command.queue)].device; }
    /// When the driver began to work on it.
    Time admittedAt(const Call& call) const
    {
        return turnWaits.empty() ? Time{call.start}
                                 : std::min<Time>(call.end, call.start + static_cast<Time>(turnWaits[indexOf(call)]));
    }
    Span admittedSpanOf(const Call& call) const { return {admittedAt(call), call.end}; }
    Index stackOf(Index call) const { return call < callStacks.size() ? callStacks[call] : 0; }
    Index partOf(const Call& call) const
    {
        return processes[threads[static_cast<std::size_t>(call.thread)].process].part;
    }
    /// The same for the devices that do the same work in several ranks.
    Index roleOf(Index device) const { return std::min(device, devices[device].peer); }
    /// The calls that made the events which this one waits for.
    std::span<const std::pair<Index, Index>> awaitedBy(Index call) const
    {
        return std::ranges::equal_range(awaited, call, {}, &std::pair<Index, Index>::first);
    }
    /// What the recorder took after the call had ended, with any pause.
    Time ownTimeAfter(Index call) const
    {
        const auto pause = pauses.find(call);
        return (call < ownTimeCodes.size() ? ownTimes[ownTimeCodes[call]] : 0) +
               (pause == pauses.end() ? 0 : pause->second);
    }
    /// How much of a gap before the call its thread was asleep; nothing if that was not measured.
    std::optional<Time> sleptBefore(Index call, Time gap) const;
    const Work& workOf(const Command& command) const { return works[command.work]; }
    const TracedDevice& deviceOf(const Command& command) const;
    /// The first call that starts in the span, and the one past the last.
    std::pair<Index, Index> callsIn(const Span& span) const;
    /// A kernel's name, "upload", or else its function.
    std::string titleOf(const Work& work) const;
    /// "1920×1080 in groups of 16×16", or "3 MiB, paged-direct"
    std::string detailsOf(const Work& work) const;
    /// "blur:3" for the third launch of blur; empty for a call that launches nothing.
    std::string launchName(Index call) const;
    std::string threadName(Index thread) const;
    std::string threadName(const SampledThread& thread) const;
    /// With a number, if it has twins.
    std::string deviceName(Index device) const;
    std::string queueName(Index queue) const;
};

using TracePtr = std::shared_ptr<const Trace>;

/// Whether the host is held up until the device has done something.
inline bool isWait(const Trace& trace, const Call& call)
{
    const auto action = call.info().action;
    return action == Action::Finish || action == Action::WaitForEvents || call.beginsPolling() ||
           (call.hasCommand() && trace.workOf(trace.commands[call.command()]).blocking);
}
/// A call's own span; but the first of a run of polls stands for them all.
inline Span waitingSpanOf(const Trace& trace, const Call& call)
{
    return {call.start, call.beginsPolling() ? trace.calls[call.lastPoll()].end : call.end};
}
/// Whether it compiles, links, or loads or fetches a binary.
bool isBuilding(const Call& call);

} // namespace clscope::trace
