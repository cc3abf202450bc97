// Moving transfers from paged memory to pinned: a fix of its own, and a part of overlapping them.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

/// Less than this is within what the state of the host's caches can do to a curve.
constexpr double clearlyFaster = 1.25;

/// The sizes of the separate stretches of the host's memory that they move.
std::vector<Bytes> hostBlocksOf(const Facts& facts, const std::vector<Index>& calls)
{
    std::map<Word, Bytes> moved;
    for (const auto call : calls) {
        const auto& command = facts.commandAt(call);
        auto& size = moved[command.moves ? facts.trace.moves[command.data].host : 0];
        size = std::max(size, facts.workAt(call).bytes);
    }
    std::vector<Bytes> blocks;
    Word covered = 0;
    for (const auto& [address, size] : moved) {
        if (blocks.empty() || address > covered)
            blocks.push_back(0);
        blocks.back() += address + size - std::clamp(covered, address, address + size);
        covered = std::max(covered, address + size);
    }
    return blocks;
}

/// Nothing without curves. With no link between them, both routes are one memcpy, and the curves must differ beyond
/// all their noise.
std::optional<bool> isPinnedFaster(Facts& facts, Index call)
{
    const auto& work = facts.workAt(call);
    const auto paged = facts.pricesAt(call).of(transferPrice(work.direction, false), work.bytes);
    const auto pinned = facts.pricesAt(call).of(transferPrice(work.direction, true), work.bytes);
    if (!paged || !pinned)
        return {};
    return paged->seconds > clearlyFaster * pinned->seconds &&
           (facts.deviceAt(call).sharesHostMemory ? paged->low > clearlyFaster * pinned->high
                                                  : paged->seconds > pinned->high);
}

} // namespace

void pin(Facts& facts, Habit& habit, const std::vector<Index>& calls)
{
    std::map<std::pair<Index, bool>, Index> changes; // by work, and whether it also allocates
    for (const auto call : calls) {
        const auto& work = facts.workAt(call);
        const bool allocates = facts.commandAt(call).firstUse;
        const auto [change, isNew] = changes.try_emplace({facts.commandAt(call).work, allocates}, none);
        if (isNew) {
            const auto isFaster = isPinnedFaster(facts, call);
            const auto paged = facts.transferTime(call, work.direction, false, work.bytes);
            const auto pinned = facts.transferTime(call, work.direction, true, work.bytes);
            if (!isFaster || !paged || !pinned)
                habit.unpriced = Finding::Unpriced::NeedsCurves;
            else if (*isFaster)
                change->second = habit.edit.define(allocates ? Change{.commandLess = *paged - *pinned}
                                                             : Change{.onlyEnqueues = true, .commandTakes = pinned});
        }
        if (change->second != none)
            habit.edit.apply(change->second, call);
    }
    if (std::ranges::all_of(changes, [](const auto& one) { return one.second == none; }))
        return;
    // Pinning takes the place of touching the pages for the first time. One block may do for all, if it is refilled.
    auto& prices = facts.pricesAt(habit.all.call);
    Amount all;
    for (const auto size : hostBlocksOf(facts, calls))
        all = all + (prices.of(Price::Pinning, size).value_or(Amount()) -
                     prices.of(Price::FirstTouch, size).value_or(Amount()));
    habit.edit.apply(Change{.hostMore = {all.seconds, 0, all.high}}, calls.front());
}

} // namespace clscope::trace
