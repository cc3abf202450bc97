// A rule recognises a pattern, and returns the edit that would mend it. The replay prices that, and wording.h tells it.
#pragma once

#include "trace/flow/data_flow.h"
#include "trace/host/host_time.h"
#include "trace/read/steps.h"
#include "trace/rules/findings.h"

#include <bit>
#include <cmath>

namespace clscope::trace {

enum class Pattern {
    FailedCall,
    RepeatedBuild,
    SlowBuilds,
    UnusedBuild,
    PagedTransfers,
    AdjacentPieces,
    Rows,
    ScatteredPieces,
    UnplacedPieces,
    ScalarReads,
    RepeatedUpload,
    RepeatInNewBuffer,
    RepeatedDownload,
    MapThatUploads,
    RoundTrip,
    CopyThroughHost,
    UnreadUpload,
    UnseenDownload,
    MapThatDownloads,
    WaitAfterLaunch,
    WaitAfterCopy,
    WaitInPlaceOfBarrier,
    BufferChurn,
    FilledBufferChurn,
    KernelChurn,
    ShortPieces,
    ShortStepsOrPieces,
    ShortSteps,
    ShortNeighbours,
    NarrowLaunches,
    SmallGroups,
    AwkwardGlobalSize,
    IdleDevice,
    NoOverlap,
    NoOverlapInOrder,
    SingleItems,
    SlowKernel,
    HostComputes,
    HostReads,
    PilingBuffers,
    PilingEvents,
};

/// Whether it is at most a quarter larger.
inline bool isAboutAsLarge(Bytes size, Bytes smaller)
{
    return size <= smaller + smaller / 4;
}

/// The instances of a habit at one place.
struct Instances {
    Index call = none; ///< one of about the mean cost; not the first, unless it is the only one
    std::uint64_t count = 0;
    double seconds = 0;
    Bytes bytes = 0;
    double costOfCall = 0;
    Bytes smallest = ~Bytes{0};
    Bytes largest = 0;

    bool sizesDiffer() const { return smallest < largest; }
    bool sizesAreFarApart() const { return !isAboutAsLarge(largest, smallest); }
    void add(Index instance, double cost, Bytes size = 0)
    {
        smallest = std::min(smallest, size);
        largest = std::max(largest, size);
        seconds += cost;
        bytes += size;
        const double mean = seconds / static_cast<double>(++count);
        const double closer = std::abs(costOfCall - mean) - std::abs(cost - mean);
        if (count <= 2 || closer > 0 || (closer == 0 && std::has_single_bit(count))) { // early ones are seldom typical
            call = instance;
            costOfCall = cost;
        }
    }
};

/// What adds a fixed sentence to the fix, or a comment to its snippet. caveats.cpp has those.
enum class Caveat {
    // What any habit's calls may show.
    DestructorCallbacks,
    EarlyReuse,
    SharedLine,
    KernelsOfThreads,
    SharedByThreads,
    OrderedByEvents,
    ChainedEvents,
    MergedEvents,
    LostCallbacks,
    AwaitedCallbacks,
    UserEvents,
    InCallbacks,
    UnevenBuffers,
    UnmapForAWrite,
    // What a rule saw.
    MayBeSteered,
    PartlyInPlace,
    NewContexts,
    CompiledApart,
    Linked,
    OldBytesInMaps,
    EqualByChance,
    BesideRestores,
    BesideEdits,
    RestsOnConst,
    FreesMemory,
    SourceIsReleased,
    CopyIsNoQuicker,
    BesideHostMemory,
    OutlivedByViews,
    PartlyFilled,
    UploadsBetween,
    ToldLimits,
    OtherShapes,
    ThreeDimensions,
    NotInEveryRound,
    SeveralPrograms,
    UnevenPieces,
    PresetContents,
    CopyCannotGo,
    ReadsInARow,
    LacksHostMemory,
    HasHostMemory,
    ShapedTransfers,
    MappedFrames,
};

struct Habit {
    void warn(Caveat caveat, bool applies = true)
    {
        if (applies)
            caveats.insert(caveat);
    }

    Pattern pattern{};
    Instances all;
    Instances rows; ///< that they come in; each one's size is how many it has
    Edit edit;
    Edit simpler;              ///< the part of a change of design that is a fix by itself
    double simplerSeconds = 0; ///< what that saves
    std::optional<Finding::Unpriced> unpriced;
    bool dependsOnSource = false; ///< only that shows whether it can be fixed, so "all fixes" leaves it out
    double shareInRange = 1;
    std::set<Caveat> caveats;
    // Further evidence. wording.cpp says what each means for a pattern.
    Index relatedCall = none;
    std::uint64_t relatedCount = 0;
    double relatedSeconds = 0;
    Bytes relatedBytes = 0;
    double secondsOfLine = 0; ///< that it points at, if it spans several
    Index waitBeside = none;  ///< a needed one of another line, which its fix must leave alone
    std::uint64_t waitsThatStay = 0;
    std::uint64_t relatedWaitsThatStay = 0;
    std::uint64_t downloadsThatStay = 0;
    std::uint64_t mostAtOnce = 0;                  ///< of its objects, contents or places that each need their own fix
    std::map<Index, std::uint64_t> stacksThatStay; ///< with their waits
    bool spansLines = false;
    bool leavesOrder = false;   ///< its commands are not all on one in-order queue
    bool startsVary = false;    ///< its line's series of transfers do not all begin at one offset, or may not
    bool spansRounds = false;   ///< its kernels reach from one round of a loop into the next
    bool hostReads = false;     ///< or seems to, after most of its downloads
    bool followsOthers = false; ///< some of its waits follow other commands than launches
    int error = 0;
    std::vector<Index> kernels;      ///< that it would fuse
    std::vector<const Memory*> kept; ///< that it would no longer make and release each time
    StackTimes samples;
};
using Habits = std::vector<Habit>;

/// A line of the program on one device, for the same line may feed several.
using SiteOnDevice = std::pair<Index, Index>;

struct Facts {
    const Trace& trace;
    const Graph& graph;
    const DataFlow& flow;
    const Summary& summary;
    const std::vector<Phase>& phases;
    Pricing& pricing;
    Waits waits;
    // Both are less what capturing took.
    double seconds;
    double activeSeconds; ///< from the first command to the last, less builds

    bool covers(Index call) const;
    std::span<const Call> calls() const;
    /// What the table of calls has for that function at that line.
    std::uint64_t callsLike(const Call& call) const;
    const Command& commandAt(Index call) const { return trace.commandOf(trace.calls[call]); }
    const Work& workAt(Index call) const { return trace.workOf(commandAt(call)); }
    const TracedDevice& deviceAt(Index call) const { return trace.deviceOf(commandAt(call)); }
    Prices& pricesAt(Index call) { return pricing[trace.deviceIndexOf(commandAt(call))]; }
    Index roleOf(const Command& command) const { return trace.roleOf(trace.deviceIndexOf(command)); }
    SiteOnDevice placeOf(const Call& line, const Command& command) const { return {Index{line.site}, roleOf(command)}; }
    const Move& moveAt(Index call) const { return trace.moves[commandAt(call).data]; }
    /// Of an upload or a download.
    const Range& deviceSideAt(Index call) const
    {
        return workAt(call).direction == Direction::Upload ? moveAt(call).target : moveAt(call).source;
    }
    bool isWhole(const Range& range) const
    {
        return range.memory != none && range.exact && range.size == trace.memories[range.memory].bytes;
    }
    /// Whether the two calls' commands are on one in-order queue.
    bool keepsInOrder(Index one, Index other) const;
    double secondsOf(Index call) const { return inSeconds(trace.calls[call].span().length()); }
    /// The seconds between a thread's call and its next, less the recorder's.
    double workBetween(Index last, Index next) const
    {
        return inSeconds(
            std::max<Time>(0, trace.calls[next].start - trace.calls[last].end - graph.recordingTimeAfter(last)));
    }
    double costOf(const Step& step) { return inSeconds(waits.costOf(step)); }
    /// What a transfer of this size adds to the least that any takes. Nothing without curves.
    std::optional<Amount> transferTime(Index call, Direction direction, bool pinned, Bytes size);
    /// What a staged transfer takes longer for being its buffer's first use. Its own length cannot tell, for that
    /// varies more than that. Nothing without curves.
    std::optional<Amount> allocationTime(Index call);
    /// What so many launches like this call's take in one range, if their work adds up to these seconds.
    Amount sideBySide(Index call, std::size_t launches, double work) const;
    /// Whether it is a kernel's first launch, at which a driver may compile or load it. No fix spares that.
    bool mayCompile(Index call) const
    {
        return trace.calls[call].hasCommand() && workAt(call).kind == WorkKind::Kernel &&
               graph.firstLaunches[workAt(call).kernel] == call;
    }
    /// Whether this many seconds are worth a programmer's attention.
    bool matters(double saving) const;
    /// Takes a transfer out, with its map if it is an unmap. A wait that is needed stays, if it may. Returns that map.
    Index takeOut(Habit& habit, Index call, bool waitMayStay = true) const;
    /// The same, and counts it.
    void leaveOut(Habit& habit, Index call) const;
    /// The habit points at the line that takes longest.
    void addLine(Habit& habit, const Instances& line) const;
    /// Takes out the making and releasing of a buffer, and what its first use pays for.
    void reuse(Habit& habit, const Memory& memory);
    /// Takes out its release, unless its line makes no more: what is kept must be released in the end too.
    void keep(Habit& habit, const Memory& memory);
    /// The last call of its line that made a memory.
    Index lastMadeLike(const Memory& memory);
    /// What is this buffer's, of all that its first command sets up.
    double shareOfFirstUse(const Memory& memory);

    // Each is filled when first needed.
    std::vector<std::pair<Index, const Memory*>> firstUses; ///< by call
    std::vector<Index> lastMade;                            ///< by site
    std::optional<std::vector<Index>> steeringUploads;
};

/// The time that at least one of them covers.
Time lengthOfUnion(std::vector<Span> spans);
/// The most that hold any one moment. A span does not hold its end.
std::uint64_t mostOverlapping(std::vector<Span> spans);

inline bool isOfPieces(Pattern pattern)
{
    return pattern >= Pattern::AdjacentPieces && pattern <= Pattern::UnplacedPieces;
}

inline bool isOfOneShortKernel(Pattern pattern)
{
    return pattern >= Pattern::ShortPieces && pattern <= Pattern::ShortSteps;
}

/// Whether its fix puts one command in the place of several.
inline bool merges(Pattern pattern)
{
    return isOfPieces(pattern) || isOfOneShortKernel(pattern) || pattern == Pattern::ShortNeighbours ||
           pattern == Pattern::SingleItems;
}

inline bool isOfChurnedBuffers(Pattern pattern)
{
    return pattern == Pattern::BufferChurn || pattern == Pattern::FilledBufferChurn;
}

inline bool isOfWaits(Pattern pattern)
{
    return pattern >= Pattern::WaitAfterLaunch && pattern <= Pattern::WaitInPlaceOfBarrier;
}

/// A wait after so many commands keeps the queue from growing, and costs each of them little.
inline constexpr std::size_t commandsOfABatch = 16;

/// How far the host's use of its data is looked for.
inline constexpr Index mostCallsAfterADownload = 64;

inline constexpr Bytes scalarTransfer = 64;

inline bool isSmallTransfer(const Work& work)
{
    return work.crossesTheLink() && work.bytes <= 128 * KiB;
}

/// For smaller transfers the fixed cost is everything.
inline constexpr Bytes smallestToPin = 32 * KiB;
/// Moves the transfers to pinned memory where that is faster, and pays for the pinning.
void pin(Facts& facts, Habit& habit, const std::vector<Index>& calls);
/// How much of the host's memory these transfers move, with each byte counted once.
Bytes hostBytesOf(const Facts& facts, const std::vector<Index>& calls);

/// For a fix that has the host run ahead. If most of its rounds have a small upload that the host may have worked out
/// from the last download, only the source can allow it.
void allowForSteering(Facts& facts, Habit& habit);

/// Those of a map's habits that have this many instances, and this pattern unless they have set one.
template <class Key>
Habits habitsAmong(std::map<Key, Habit>& places, std::uint64_t leastCount, std::optional<Pattern> pattern = {})
{
    Habits habits;
    for (auto& [key, habit] : places)
        if (habit.all.count >= leastCount) {
            habit.pattern = pattern.value_or(habit.pattern);
            habits.push_back(std::move(habit));
        }
    return habits;
}

/// The same for data that seems to repeat. Samples are no proof, so `relatedCount` must have been compared whole.
template <class Key>
Habits provenAmong(std::map<Key, Habit>& places, std::optional<Pattern> pattern = {})
{
    std::erase_if(places, [](const auto& place) { return place.second.relatedCount == 0; });
    return habitsAmong(places, 3, pattern);
}

} // namespace clscope::trace
