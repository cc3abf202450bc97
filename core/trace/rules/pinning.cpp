// Moving transfers from paged memory to pinned: a fix of its own, and a part of overlapping them.
#include "trace/rules/rule.h"

#include <numeric>

namespace clscope::trace {
namespace {

/// Less than this is within what the state of the host's caches can do to a curve.
constexpr double clearlyFaster = 1.25;

struct HostBlock {
    Bytes size = 0;
    Index firstUse = none;
};

/// The separate stretches of the host's memory that they move.
std::vector<HostBlock> hostBlocksOf(const Facts& facts, const std::vector<Index>& calls)
{
    std::map<Word, HostBlock> moved;
    for (const auto call : calls) {
        const auto& command = facts.commandAt(call);
        auto& block = moved[command.moves ? facts.trace.moves[command.data].host : 0];
        block = {std::max(block.size, facts.workAt(call).bytes), std::min(block.firstUse, call)};
    }
    std::vector<HostBlock> blocks;
    Word covered = 0;
    for (const auto& [address, block] : moved) {
        const Word end = address + block.size;
        if (blocks.empty() || address > covered)
            blocks.emplace_back();
        blocks.back().size += end - std::clamp(covered, address, end);
        blocks.back().firstUse = std::min(blocks.back().firstUse, block.firstUse);
        covered = std::max(covered, end);
    }
    return blocks;
}

/// A card's driver pins whole large pages, and carves as many small blocks from one as fit.
Bytes pinnedFor(const TracedDevice& device, Bytes size)
{
    constexpr Bytes largePage = 2 * MiB;
    if (device.sharesHostMemory || size == 0)
        return size;
    return size < largePage ? largePage / (largePage / size) : (size + largePage - 1) / largePage * largePage;
}

/// Pinning takes the place of touching the pages for the first time, unless they were in use anyway. At best one block
/// is refilled, and does for all. `pinned` is this block's part of all that is pinned.
Change pinningOf(Prices& prices, Bytes size, Bytes pinned, Bytes ofAll)
{
    const auto all = prices.of(Price::Pinning, ofAll);
    const auto whole = all ? *all * (static_cast<double>(pinned) / static_cast<double>(ofAll))
                           : prices.of(Price::Pinning, size).value_or(Amount());
    const auto beyondTouching = whole - prices.of(Price::FirstTouch, size).value_or(Amount());
    return {.hostMore = {beyondTouching.seconds, 0, whole.high}, .inDriver = whole.seconds};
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
            const auto pinned = facts.transferTime(call, work.direction, true, work.bytes);
            const auto allocating = allocates ? facts.allocationTime(call).value_or(Amount()) : Amount();
            if (!isFaster || !pinned)
                habit.unpriced = Finding::Unpriced::NeedsCurves;
            else if (*isFaster)
                change->second = habit.edit.define({.onlyEnqueues = true, .commandTakes = *pinned + allocating});
        }
        if (change->second != none)
            habit.edit.apply(change->second, call);
    }
    if (std::ranges::all_of(changes, [](const auto& one) { return one.second == none; }))
        return;
    const auto blocks = hostBlocksOf(facts, calls);
    const auto& device = facts.deviceAt(habit.all.call);
    const auto sizes = mapped(blocks, [&](const HostBlock& block) { return pinnedFor(device, block.size); });
    const Bytes ofAll = std::reduce(sizes.begin(), sizes.end());
    for (std::size_t i = 0; i < blocks.size(); ++i)
        habit.edit.apply(pinningOf(facts.pricesAt(habit.all.call), blocks[i].size, sizes[i], ofAll),
                         blocks[i].firstUse);
}

} // namespace clscope::trace
