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
    std::vector<Index> firstMoves; ///< of each of its pieces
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
        blocks.back().firstMoves.push_back(block.firstUse);
        covered = std::max(covered, end);
    }
    return blocks;
}

/// What each block adds to all that is pinned. A card's driver pins whole large pages, and carves a small block from
/// any that has room, also from those of the program's own pinned buffers.
std::vector<Bytes> pinnedFor(const Facts& facts, const TracedDevice& device, const std::vector<HostBlock>& blocks)
{
    if (device.sharesHostMemory)
        return mapped(blocks, &HostBlock::size);
    std::multiset<Bytes> rooms;
    const auto pagesFor = [&](Bytes size) {
        if (size >= cardsPage)
            return (size + cardsPage - 1) / cardsPage * cardsPage;
        const auto room = rooms.lower_bound(size);
        const bool fits = room != rooms.end();
        rooms.insert((fits ? rooms.extract(room).value() : cardsPage) - size);
        return fits ? 0 : cardsPage;
    };
    for (const auto& memory : facts.trace.memories)
        if (memory.onHost && !memory.needsNoCommand && memory.firstUse != none &&
            memory.released > blocks.front().firstUse)
            pagesFor(memory.bytes);
    return mapped(blocks, [&](const HostBlock& block) { return pagesFor(block.size); });
}

/// What touching its pages for the first time took outside the transfers. A transfer into fresh pages pays for them
/// itself, and its saving has that already.
Amount touchingOf(Facts& facts, const HostBlock& block)
{
    auto& prices = facts.pricesAt(block.firstUse);
    auto touching = prices.of(Price::FirstTouch, block.size).value_or(Amount());
    for (const auto call : block.firstMoves)
        if (const auto& work = facts.workAt(call); work.direction == Direction::Download) {
            const Amount took{inSeconds(facts.trace.calls[call].end - facts.commandAt(call).start)};
            touching = touching - (took - prices.of(Price::PagedDownload, work.bytes).value_or(took));
        }
    return touching;
}

/// Pinning takes the place of touching the pages for the first time, unless they were in use anyway. At best one block
/// is refilled, and does for all. `pinned` is this block's part of all that is pinned.
Change pinningOf(Facts& facts, const HostBlock& block, Bytes pinned, Bytes ofAll)
{
    auto& prices = facts.pricesAt(block.firstUse);
    const auto all = prices.of(Price::Pinning, ofAll);
    const auto shareOf = [&](Bytes part) { return *all * (static_cast<double>(part) / static_cast<double>(ofAll)); };
    const double first = prices.of(Price::FurtherPage).value_or(Amount()).seconds;
    const auto whole = !all        ? prices.of(Price::Pinning, block.size).value_or(Amount())
                       : first > 0 ? Amount{first} + shareOf(pinned - std::min(pinned, cardsPage))
                                   : shareOf(pinned);
    return {.hostMore = {(whole - touchingOf(facts, block)).seconds, 0, whole.high}, .inDriver = whole.seconds};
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

/// The calls around the host's longest work from when a download has arrived until it sends or launches anything.
std::optional<std::pair<Index, Index>> workAfter(const Facts& facts, Index download)
{
    const auto& calls = facts.trace.calls;
    const auto end = std::min<std::size_t>(calls.size(), download + mostCallsAfterADownload);
    std::optional<std::pair<Index, Index>> around;
    double longest = 0;
    bool hasArrived = false;
    for (Index last = download, index = download + 1; index < end; ++index) {
        if (calls[index].thread != calls[download].thread)
            continue;
        hasArrived |= isWait(facts.trace, calls[last]);
        if (const double work = facts.workBetween(last, index); hasArrived && work > longest)
            std::tie(longest, around) = std::pair(work, std::pair(last, index));
        if (calls[index].hasCommand() &&
            (facts.workAt(index).direction != Direction::Download || calls[index].site == calls[download].site))
            break;
        last = index;
    }
    return around;
}

/// The two routes leave a download at different distances from the core. That matters to work which does little but
/// read it, and the nearer that work is to the length of just such a pass, the likelier it is one.
void readFromPinned(Facts& facts, Habit& habit, const std::vector<Index>& downloads)
{
    std::map<std::pair<Index, Index>, std::pair<double, double>> passes; // paged and pinned, by the calls around them
    for (const auto call : downloads) {
        const auto passOf = [&](Price price) {
            return facts.pricesAt(call).of(price, facts.workAt(call).bytes).value_or(Amount()).seconds;
        };
        const auto [paged, pinned] = std::pair(passOf(Price::PagedReading), passOf(Price::PinnedReading));
        if (const auto around = paged > 0 && pinned > 0 ? workAfter(facts, call) : std::nullopt) {
            passes[*around].first += paged;
            passes[*around].second += pinned;
        }
    }
    for (const auto& [around, both] : passes) {
        const auto [paged, pinned] = both;
        const auto [shorter, longer] = std::minmax({facts.workBetween(around.first, around.second), paged});
        const auto change = Amount{shorter / longer, 0, 1} * (shorter * std::abs(1 - pinned / paged));
        if (pinned < paged)
            habit.edit.apply(Change{.hostLess = change}, around.first);
        else
            habit.edit.apply(Change{.hostMore = change}, around.second);
    }
}

} // namespace

Bytes hostBytesOf(const Facts& facts, const std::vector<Index>& calls)
{
    const auto sizes = mapped(hostBlocksOf(facts, calls), &HostBlock::size);
    return std::reduce(sizes.begin(), sizes.end());
}

void pin(Facts& facts, Habit& habit, const std::vector<Index>& calls)
{
    std::map<std::pair<Index, bool>, Index> changes; // by work, and whether it also allocates
    std::vector<Index> downloads;
    for (const auto call : calls) {
        const auto& work = facts.workAt(call);
        const bool allocates = facts.commandAt(call).firstUse;
        const auto [change, isNew] = changes.try_emplace({facts.commandAt(call).work, allocates}, none);
        if (isNew) {
            const auto isFaster = isPinnedFaster(facts, call);
            const auto pinned = facts.transferTime(call, work.direction, true, work.bytes);
            auto allocating = allocates ? facts.allocationTime(call).value_or(Amount()) : Amount();
            allocating.seconds = allocating.low; // with no copy to sweep the cache
            if (!isFaster || !pinned)
                habit.unpriced = Finding::Unpriced::NeedsCurves;
            else if (*isFaster)
                change->second = habit.edit.define({.onlyEnqueues = true, .commandTakes = *pinned + allocating});
        }
        if (change->second == none)
            continue;
        habit.edit.apply(change->second, call);
        if (work.direction == Direction::Download)
            downloads.push_back(call);
    }
    readFromPinned(facts, habit, downloads);
    if (std::ranges::all_of(changes, [](const auto& one) { return one.second == none; }))
        return;
    const auto blocks = hostBlocksOf(facts, calls);
    const auto sizes = pinnedFor(facts, facts.deviceAt(habit.all.call), blocks);
    const Bytes ofAll = std::reduce(sizes.begin(), sizes.end());
    for (std::size_t i = 0; i < blocks.size(); ++i)
        if (sizes[i] > 0)
            habit.edit.apply(pinningOf(facts, blocks[i], sizes[i], ofAll), blocks[i].firstUse);
}

} // namespace clscope::trace
