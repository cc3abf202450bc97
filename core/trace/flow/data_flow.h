// What a program's data did: which transfers moved nothing new, and which waits it could do without.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

/// A transfer that the program's results do not need. Whatever is untraced or unknown has been taken to need it.
struct Needless {
    enum class Why : std::uint8_t {
        AlreadyThere,    ///< the buffer holds these bytes
        InAnotherBuffer, ///< a buffer that nothing writes holds them, or did
        CameFromThere,   ///< they were downloaded, and neither side has changed them
        OnlyRead,        ///< an unmap sends back what its map brought
        AlreadyOnHost,   ///< a download brings what its line last brought there, and nothing has written since
        NeverRead,       ///< an upload that is overwritten or released first
        NeverSeen,       ///< a download that another overwrites before any wait
    };

    Why why;
    bool compared; ///< in every byte, and not only in samples
    Index call;    ///< a command's, or that of a buffer which is made from the host's data
    Index memory;
    Index origin = none;         ///< the call that the data crossed by before
    bool besideEdits = false;    ///< at times, its line sends this data with changes where samples do not look
    bool besideRestores = false; ///< in other buffers, its line puts back what was overwritten
};

/// An upload of the host's memory that a download had filled, so that it may hold what the host made of that result.
struct Feedback {
    Index upload; ///< calls
    Index download;
};

struct DataFlow {
    /// By call: a wait, or a blocking command as a wait, that delivers data, frees the host's memory, orders two queues
    /// or bounds a queue's depth. So may a look at an event, or a callback.
    std::vector<bool> isNeededWait;
    std::vector<Needless> needless; ///< by call
    std::vector<Feedback> feedback; ///< by upload
    std::vector<Index> unsettled;   ///< transfers, in order, whose data may not have been there yet at their calls

    /// Null for a transfer that is needed.
    const Needless* needlessAt(Index call) const;
    /// The download that last filled the memory which this call uploads, or none.
    Index downloadBehind(Index call) const;
};

DataFlow dataFlowOf(const Trace& trace);

/// What a command touches, whether it is a move or not.
struct Footprint {
    std::span<const Range> reads;
    std::span<const Range> writes;
    bool unknown = false;
    bool passesData = unknown; ///< to later commands, in ways that these ranges may not show
};
inline Footprint footprintOf(const Trace& trace, const Command& command)
{
    const auto process = trace.queues[static_cast<std::size_t>(command.queue)].process;
    const bool unknown = command.call >= trace.processes[process].unseenFrom;
    if (!command.moves) {
        const auto& binding = trace.bindings[command.data];
        const bool isUnknown = unknown || binding.unknown;
        return {binding.reads, binding.writes, isUnknown, isUnknown || binding.keepsVariables};
    }
    const auto& move = trace.moves[command.data];
    const auto ifAny = [](const Range& range) { return std::span(&range, range.memory != none ? 1 : 0); };
    return {ifAny(move.source), ifAny(move.target), unknown};
}
/// The memory that this call makes from the host's data, which is an upload without a command; or null.
inline const Memory* copiedFromHostBy(const Trace& trace, const Call& call)
{
    const auto* memory = call.memory() == none ? nullptr : &trace.memories[call.memory()];
    return memory && memory->copiesHost && memory->created == trace.indexOf(call) ? memory : nullptr;
}
/// An unmap has that of its map.
Word hostAddressOf(const Trace& trace, const Move& move);

} // namespace clscope::trace
