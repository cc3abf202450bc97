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

/// What carving a buffer out of a page takes a card's driver cannot be told from the call's usual work.
bool showsItsAllocation(Facts& facts, Index call)
{
    return facts.deviceAt(call).sharesHostMemory ||
           tookAPage(facts.trace.calls[call],
                     facts.pricesAt(call).of(Price::NewBuffer, cardsPage).value_or(Amount()).seconds);
}

} // namespace

/// Each buffer is allocated at its first use, and one that was made from the host's memory is also sent then.
double Facts::shareOfFirstUse(const Memory& memory)
{
    if (firstUses.empty()) {
        for (const auto& one : trace.memories)
            if (one.firstUse != none && one.bytes > 0)
                firstUses.emplace_back(one.firstUse, &one);
        std::ranges::sort(firstUses);
    }
    const auto together =
        std::ranges::equal_range(firstUses, memory.firstUse, {}, [](const auto& one) { return one.first; });
    if (together.size() < 2)
        return 1;
    const auto weightOf = [&, &prices = pricesAt(memory.firstUse)](const Memory& one) {
        const auto size = std::bit_ceil(one.bytes);
        const auto sending = one.copiesHost || one.wrapsOtherMemory() ? prices.of(Price::PagedUpload, size) : Amount();
        const double ofAPage =
            deviceAt(memory.firstUse).sharesHostMemory ? 1 : std::min(1.0, static_cast<double>(one.bytes) / cardsPage);
        return ofAPage * prices.of(Price::NewBuffer, size).value_or(Amount{1}).seconds +
               sending.value_or(Amount()).seconds;
    };
    double all = 0;
    for (const auto& [call, one] : together)
        all += weightOf(*one);
    return weightOf(memory) / all;
}

Index Facts::lastMadeLike(const Memory& memory)
{
    if (lastMade.empty()) {
        lastMade.resize(trace.sites.size());
        for (const auto& one : trace.memories)
            lastMade[trace.calls[one.created].site] = one.created;
    }
    return lastMade[trace.calls[memory.created].site];
}

void Facts::keep(Habit& habit, const Memory& memory)
{
    if (memory.released != none)
        habit.kept.push_back(&memory);
    if (memory.released < lastMadeLike(memory))
        habit.edit.remove(memory.released);
}

void Facts::reuse(Habit& habit, const Memory& memory)
{
    if (!memory.copiesHost)
        habit.edit.remove(memory.created);
    keep(habit, memory);
    if (const auto next = heldUpByFreeing(*this, memory); next != none)
        habit.edit.apply(Change{.followsAtOnce = true, .commandTakes = ownLengthOf(*this, next)}, next);
    if (memory.firstUse == none || workAt(memory.firstUse).crossesTheLink())
        return;
    const auto& work = workAt(memory.firstUse);
    // A CPU allocates next to nothing for a launch. Its call is slow where the workers that it woke took its core.
    const bool mayAllocate =
        work.kind == WorkKind::Transfer || !(deviceAt(memory.firstUse).isCpu || mayCompile(memory.firstUse));
    const double share = mayAllocate ? shareOfFirstUse(memory) : 1;
    habit.edit.apply(Change{.onlyEnqueues = share == 1,
                            .likelihood = !mayAllocate                                 ? Likelihood::Unlikely
                                          : showsItsAllocation(*this, memory.firstUse) ? Likelihood::Sure
                                                                                       : Likelihood::Doubtful,
                            .commandTakes = ownLengthOf(*this, memory.firstUse),
                            .setUpSpared = share},
                     memory.firstUse);
}

} // namespace clscope::trace
