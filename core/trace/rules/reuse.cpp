// Keeping a buffer where it was made anew: a part of several fixes.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

/// The replay takes a transfer to run from when it could, and so through whatever held it up.
std::optional<Amount> ownLengthOf(const Facts& facts, Index call)
{
    return facts.workAt(call).kind == WorkKind::Transfer
               ? std::optional(Amount{inSeconds(facts.commandAt(call).span().length())})
               : std::nullopt;
}

/// A buffer that is released while in use is freed after its last command, and the one that stands behind that in the
/// queue has to wait. None if no such command was timed.
Index heldUpByFreeing(const Facts& facts, const Memory& memory)
{
    const auto& trace = facts.trace;
    if (memory.lastUse == none || memory.released == none)
        return none;
    const auto& last = facts.commandAt(memory.lastUse);
    if (last.timed != Timed::ByEvent || last.end <= trace.calls[memory.released].end)
        return none;
    for (auto call = memory.lastUse + 1; call < trace.calls.size() && trace.calls[call].start < last.end; ++call)
        if (trace.calls[call].hasCommand() && facts.keepsInOrder(memory.lastUse, call))
            return facts.commandAt(call).timed == Timed::ByEvent && !isStaged(trace, facts.commandAt(call)) ? call
                                                                                                            : none;
    return none;
}

} // namespace

void Facts::reuse(Habit& habit, const Memory& memory) const
{
    if (!memory.copiesHost)
        habit.edit.remove(memory.created);
    if (memory.released != none)
        habit.edit.remove(memory.released);
    if (const auto next = heldUpByFreeing(*this, memory); next != none)
        habit.edit.apply(Change{.followsAtOnce = true, .commandTakes = ownLengthOf(*this, next)}, next);
    if (memory.firstUse == none || workAt(memory.firstUse).crossesTheLink())
        return;
    const auto& work = workAt(memory.firstUse);
    // A CPU allocates next to nothing for a launch. Its call is slow where the workers that it woke took its core.
    const bool mayAllocate =
        work.kind == WorkKind::Transfer || !(deviceAt(memory.firstUse).isCpu || mayCompile(memory.firstUse));
    habit.edit.apply(Change{.onlyEnqueues = true,
                            .likelihood = mayAllocate ? Likelihood::Sure : Likelihood::Unlikely,
                            .commandTakes = ownLengthOf(*this, memory.firstUse)},
                     memory.firstUse);
}

} // namespace clscope::trace
