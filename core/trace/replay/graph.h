// What depends on what in a trace, and by how long. Times are nanoseconds.
#pragma once

#include "trace/replay/caches.h"

namespace clscope::trace {

/// A shorter gap between two calls is no sleep.
inline constexpr Time shortestSleep = 50'000;

/// An edge that held its node up has the delay that was seen. Any other has the usual one.
struct Edge {
    /// A bystander is another thread's command that just happened to be on the device.
    enum class From : Index { Command, Bystander, Thread, UserEvent };

    Edge(Index at, From kind, float after = 0) : place(at), from(kind), delay(after) {}
    bool isFromCommand() const { return from <= From::Bystander; }

    Index place : 30; ///< among the commands or the user events; for a thread, the call that it had come to
    From from : 2;
    float delay;
};

/// What runs one command at a time, on each device.
enum class DeviceEngine : std::uint8_t { Compute, Upload, Download, Staging, None };
inline constexpr Index enginesPerDevice = 4;

struct CommandNode {
    Index command;
    Index beforeCall; ///< it started before this call did
    Index firstEdge;  ///< its edges end where the next node's begin
    float latency;    ///< from the start of its call
    float allocation; ///< further time in its call, for which the device can go on with earlier commands
    float setup;      ///< compiling or allocating after that, before a kernel's first use
    float run;
    float exclusive; ///< the end of its run, for which it needs its engine to itself
    DeviceEngine engine;
};

/// A call that waited, or that came after a gap in which its thread may have.
struct Stall {
    enum class Certainty : std::uint8_t { Certain, Likely, Possible };

    Index call;
    Index firstEdge;
    Index edgeCount;
    float own; ///< what the call or the gap takes when it has nothing to wait for
    bool inCall;
    Certainty certainty = Certainty::Certain;
};

/// What it takes to replay each thread at its own pace.
struct Turns {
    std::vector<Index> firstCalls; ///< by thread; none for one that takes no part
    std::vector<Index> nextCalls;  ///< by call: its thread's next, or none
    std::vector<Index> nodes;      ///< by command
    std::vector<double> handovers; ///< by function; see `handoverChancesOf`
};

struct Graph {
    /// `costs` are by device.
    Graph(const Trace& of, const std::vector<LaunchCosts>& costs);

    /// Where the host's time for a call ends: the first of a run of polls stands for them all.
    Time endOf(const Call& call) const { return waitingSpanOf(trace, call).to; }
    std::span<const Edge> edgesOf(std::size_t node) const
    {
        return {commandEdges.data() + commands[node].firstEdge,
                commandEdges.data() +
                    (node + 1 < commands.size() ? commands[node + 1].firstEdge : commandEdges.size())};
    }
    std::span<const Edge> edgesOf(const Stall& stall) const { return {&hostEdges[stall.firstEdge], stall.edgeCount}; }
    /// By us, at a cost that the untraced program does not have.
    bool isProfiled(const Command& command) const
    {
        const auto& queue = trace.queues[static_cast<std::size_t>(command.queue)];
        return !queue.profiling && (command.timed == Timed::ByEvent ||
                                    (queue.profilesUntimed && trace.workOf(command).kind == WorkKind::Transfer));
    }
    /// What the driver adds to each command of the queue, because we have it profiled.
    Time profilingCostOf(const Queue& queue) const
    {
        return !queue.profiling && queue.profilesUntimed ? overheads[queue.device].profiling : 0;
    }
    /// What our timing added to a command's allocating, beyond what it adds to any call.
    double furtherTimingOf(const Command& command) const
    {
        const auto usual = static_cast<double>(overheads[trace.deviceIndexOf(command)].timing);
        return command.firstUse && isProfiled(command) ? std::max(0.0, timingBesideAllocation[command.work] - usual)
                                                       : 0;
    }
    /// What the recorder took of the gap after a call.
    Time recordingTimeAfter(Index call) const { return recordingCost + trace.ownTimeAfter(call); }
    /// Null if the call, or else the gap before it, waited for nothing.
    const Stall* stallAt(Index call, bool inCall) const;
    double secondsWithoutWaiting(Index call) const;
    bool hasDoubtfulStalls() const;

    const Trace& trace;
    std::vector<Overheads> overheads;
    std::vector<CommandNode> commands; ///< by start
    std::vector<Stall> stalls;         ///< by call, a gap before its call
    std::vector<CacheUse> cacheUses;
    std::vector<float> timingBesideAllocation; ///< by work
    std::vector<Edge> commandEdges;
    std::vector<Edge> hostEdges;
    std::vector<Index> eventSetters;  ///< the calls that set user events, in order
    std::vector<Index> firstLaunches; ///< by kernel: the call for which a driver may have to compile or load it
    std::vector<bool> takesPart;      ///< by thread. One that neither enqueues, builds nor waits holds no other up.
    std::vector<bool> isNested;       ///< by call: it lies within another call, or within a run of polls
    std::vector<bool> isShared;       ///< by device: whether its commands can compete for an engine
    Time recordingCost = 0;           ///< part of the gap after each call
    std::optional<Turns> turns;       ///< if threads queue for a driver
    Time tail = 0;                    ///< from the end of the last call or command
};

/// The share of the compute units that a launch can keep busy. Each takes whole groups, and on a GPU a warp at least.
double occupancyOf(const Work& work, const TracedDevice& device);
/// With no copying or waiting there that would hide how long it takes.
bool allocatesInItsCall(const Trace& trace, const Command& command);
/// 1 where the driver chooses.
double groupSizeOf(const Work& work);

// The two halves of making a graph. `spans` are by command; adding the commands moves their ends.
void addCommands(Graph& graph, std::vector<Span>& spans);
void addStalls(Graph& graph, const std::vector<Span>& spans);

} // namespace clscope::trace
