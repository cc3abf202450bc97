// Buffers or events that pile up all through a run. What is merely left at exit does not count.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

constexpr std::size_t stages = 8;

struct Pile {
    Instances all;
    std::array<bool, stages> grewIn{};
};

/// A parent that only its sub-buffers keep is `counted` for the first of them.
Bytes bytesKeptBy(const Trace& trace, const Memory& memory, std::set<Index>& counted)
{
    const bool keepsParent = memory.parent != none && trace.memories[memory.parent].outlivesItsHandle &&
                             counted.insert(memory.parent).second;
    return keepsParent ? trace.memories[memory.parent].bytes : memory.bytes;
}

/// A batch of results that is read at the end is needed until then. What goes through a pointer is in no trace.
bool mayBeInUse(const Trace& trace, const Memory& memory, Index lastLaunch, bool followsPointers)
{
    return (memory.byAddress && (memory.needsNoCommand || followsPointers)) ||
           (memory.lastUse != none &&
            (memory.lastUse >= lastLaunch || trace.calls[memory.lastUse].info().action == Action::Map));
}

} // namespace

Habits growingMemory(Facts& facts)
{
    const auto& trace = facts.trace;
    // Stages are by calls and not by time, so that one long wait is not most of the run.
    Index first = none;
    Index last = 0;
    for (const auto& call : facts.calls())
        if (call.hasCommand() && call.info().action <= Action::Replay) {
            first = std::min(first, trace.indexOf(call));
            last = trace.indexOf(call);
        }
    std::map<std::pair<Index, bool>, Pile> piles; // by site, and whether they are events
    const auto add = [&](Index call, bool isEvent, Bytes bytes) {
        const bool isAmongLaunches = call >= first && call <= last;
        if (isEvent ? !facts.covers(call) : !isAmongLaunches)
            return;
        auto& pile = piles[{Index{trace.calls[call].site}, isEvent}];
        pile.all.add(call, 0, bytes);
        if (isAmongLaunches)
            pile.grewIn[std::uint64_t{call - first} * stages / (last - first + 1)] = true;
    };
    std::set<Index> parents;
    const bool followsPointers = findBy(trace.bindings, &Binding::reachesHost, true);
    // What is used again once its pile is complete was kept for that.
    const auto isKeptForLater = [&](const Memory& memory) {
        const auto complete = facts.lastMadeLike(memory);
        return memory.lastUse != none && memory.firstUse < complete && memory.lastUse > complete;
    };
    for (const auto& memory : trace.memories)
        if (!isKeptForLater(memory) && (memory.released == none || memory.released > last) &&
            !memory.outlivesItsHandle && !mayBeInUse(trace, memory, last, followsPointers))
            add(memory.created, false, bytesKeptBy(trace, memory, parents));

    for (const auto call : trace.unreleasedEvents)
        add(call, true, 0);

    Habits habits;
    for (const auto& [key, pile] : piles)
        if (const bool events = key.second; pile.all.count >= (events ? 100 : 24) && !contains(pile.grewIn, false))
            habits.push_back({.pattern = events ? Pattern::PilingEvents : Pattern::PilingBuffers,
                              .all = pile.all,
                              .unpriced = Finding::Unpriced::HasNoPrice});
    return habits;
}

} // namespace clscope::trace
