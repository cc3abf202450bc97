// Transfers from ordinary memory, at sizes where the device's curves show pinned memory to be faster.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

/// Less than this is within what the state of the host's caches can do to a curve.
constexpr double clearlyFaster = 1.25;
/// For smaller ones the fixed cost is everything, and another rule speaks of that.
constexpr Bytes smallestToPin = 32 * KiB;

struct PagedPlace {
    Habit habit;
    std::vector<Index> calls;
    std::map<Word, Bytes> blocks; ///< of the host's memory

    Bytes bytesToPin() const
    {
        Bytes bytes = 0;
        Word covered = 0;
        for (const auto& [address, size] : blocks) {
            bytes += address + size - std::clamp(covered, address, address + size);
            covered = std::max(covered, address + size);
        }
        return bytes;
    }
};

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

void pin(Facts& facts, PagedPlace& place)
{
    auto& habit = place.habit;
    std::map<std::pair<Index, bool>, Index> changes; // by work, and whether it also allocates
    for (const auto call : place.calls) {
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
    if (habit.edit.marks().empty())
        return;
    // Pinning takes the place of touching the pages for the first time. One block may do for all, if it is refilled.
    auto& prices = facts.pricesAt(habit.all.call);
    const auto costOf = [&](Bytes size) {
        return prices.of(Price::Pinning, size).value_or(Amount()) -
               prices.of(Price::FirstTouch, size).value_or(Amount());
    };
    const auto all = costOf(place.bytesToPin());
    habit.edit.apply(Change{.hostMore = {all.seconds, 0, all.high}}, place.calls.front());
    habit.relatedSeconds =
        prices.of(transferPrice(facts.workAt(habit.all.call).direction, true), habit.all.bytes / habit.all.count)
            .value_or(Amount())
            .seconds;
}

} // namespace

Habits pagedTransfers(Facts& facts)
{
    std::map<std::pair<SiteOnDevice, Direction>, PagedPlace> places;
    forEachStep(facts.trace, facts.summary.span, [&](const Step& step) {
        // In the host's memory, a first write mostly waits for fresh pages.
        if (!step.work.crossesTheLink() || step.work.route != Route::PagedDirect || step.work.bytes < smallestToPin ||
            (step.command.firstUse && facts.trace.deviceOf(step.command).sharesHostMemory))
            return;
        auto& place = places[{facts.placeOf(step.call, step.command), step.work.direction}];
        place.habit.all.add(step.command.call, facts.costOf(step), step.work.bytes);
        place.calls.push_back(step.command.call);
        auto& size = place.blocks[step.command.moves ? facts.trace.moves[step.command.data].host : 0];
        size = std::max(size, step.work.bytes);
    });

    Habits habits;
    for (auto& [key, place] : places) {
        auto& habit = place.habit;
        // Pinning repays only memory that is used again.
        if (habit.all.count < 3 || !facts.matters(4 * habit.all.seconds))
            continue;
        pin(facts, place);
        habit.pattern = Pattern::PagedTransfers;
        if (habit.unpriced ? !facts.deviceAt(habit.all.call).sharesHostMemory : !habit.edit.marks().empty())
            habits.push_back(std::move(habit));
    }
    return habits;
}

} // namespace clscope::trace
