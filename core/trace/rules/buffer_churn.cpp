// Buffers of about one size that are made and released in a loop.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

/// The C library reuses smaller blocks, or may. From this size it always asks for fresh pages.
constexpr Bytes alwaysFresh = 32 * MiB;

struct Churn {
    std::vector<const Memory*> covered; ///< the habit is judged on the whole trace, and priced within the span
    std::uint64_t everMade = 0;
    std::multiset<Index> releases; ///< of the pool's buffers
    std::set<Index> pool;          ///< the calls that made one while no other was spare

    void add(const Memory& memory)
    {
        ++everMade;
        if (!releases.empty() && *releases.begin() < memory.created)
            releases.erase(releases.begin());
        else
            pool.insert(memory.created);
        releases.insert(memory.released);
    }
};

/// One that stands for the host's own memory cannot be made beforehand.
bool couldBeKept(const Memory& memory)
{
    return memory.released != none && memory.bytes > 0 && memory.firstUse != none && !memory.wrapsOtherMemory();
}

/// By site and size: the least of the sizes that could share a buffer with it.
std::map<std::pair<Index, Bytes>, Bytes> sizeClassesOf(const Trace& trace)
{
    std::map<std::pair<Index, Bytes>, Bytes> classes;
    for (const auto& memory : trace.memories)
        if (couldBeKept(memory))
            classes[{Index{trace.calls[memory.created].site}, memory.bytes}];
    std::pair<Index, Bytes> first{none, 0};
    for (auto& [key, least] : classes) {
        if (key.first != first.first || !isAboutAsLarge(key.second, first.second))
            first = key;
        least = first.second;
    }
    return classes;
}

/// When the program came to hold more than ever before, as it does where the host runs ahead of the device.
std::set<Time> peaksOf(const Trace& trace)
{
    std::set<Time> peaks;
    Bytes most = 0;
    for (const auto& [time, bytes] : liveMemory(trace))
        if (bytes > std::exchange(most, std::max(most, bytes)))
            peaks.insert(peaks.end(), time);
    return peaks;
}

/// In the host's memory, a kernel waits for each fresh page that it touches. The curve is of one thread. The cores take
/// their faults together at best, and at worst get in each other's way.
std::optional<Amount> pageFaultsOf(Facts& facts, const Memory& memory, bool isFresh)
{
    const auto all = facts.pricesAt(memory.firstUse).of(Price::FirstTouch, memory.bytes);
    if (!all)
        return {};
    const double shared = all->low / static_cast<double>(facts.deviceAt(memory.firstUse).computeUnits);
    return Amount{isFresh ? (shared + all->seconds) / 2 : 0, memory.bytes < alwaysFresh ? 0 : shared, all->high};
}

/// Drivers allocate at the first use, so that becomes an ordinary one. False without the curves.
bool reuseBuffer(Facts& facts, Habit& habit, const Memory& memory, bool isFresh)
{
    facts.reuse(habit, memory);
    const auto use = memory.firstUse;
    const auto& work = facts.workAt(use);
    if (memory.copiesHost) {
        const auto write = facts.pricesAt(use).of(Price::PagedUpload, memory.bytes);
        habit.edit.apply(Change{.callTakes = write}, memory.created);
        return write.has_value();
    }
    if (isStaged(facts.trace, facts.commandAt(use))) {
        const auto allocating = facts.allocationTime(use);
        habit.edit.apply(Change{.commandLess = allocating.value_or(Amount())}, use);
        return allocating.has_value();
    }
    if (work.crossesTheLink()) {
        const auto ordinary = facts.transferTime(use, work.direction, work.route != Route::PagedDirect, work.bytes);
        habit.edit.apply(Change{.onlyEnqueues = work.route != Route::PagedDirect, .commandTakes = ordinary}, use);
        return ordinary.has_value();
    }
    if (!facts.deviceAt(use).isCpu || memory.bytes < MiB)
        return true;
    const auto faults = pageFaultsOf(facts, memory, isFresh);
    habit.edit.apply(Change{.commandLess = faults.value_or(Amount())}, use);
    return faults.has_value();
}

/// One that is released still serves its commands. Only their own in-order queue can hand it on before those end.
std::uint64_t mostAtOnce(const Facts& facts, const std::vector<const Memory*>& memories)
{
    const auto& trace = facts.trace;
    std::vector<Span> busy;
    std::map<Index, std::vector<Span>> held; // by that queue, or none
    for (const auto* one : memories) {
        const auto& last = facts.commandAt(one->lastUse);
        busy.push_back({one->created, std::max(one->released, trace.callsIn({0, last.end}).second)});
        if (facts.keepsInOrder(one->firstUse, one->lastUse))
            held[static_cast<Index>(last.queue)].push_back({one->created, one->released});
        else
            held[none].push_back(busy.back());
    }
    std::uint64_t inAllQueues = 0;
    for (const auto& [queue, spans] : held)
        inAllQueues += mostOverlapping(spans);
    return std::min(inAllQueues, mostOverlapping(busy));
}

} // namespace

Habits bufferChurn(Facts& facts)
{
    const auto& trace = facts.trace;
    std::map<std::tuple<SiteOnDevice, Bytes, Index>, Churn> churns; // by size class and context too
    const auto classes = sizeClassesOf(trace);
    std::set<Index> wrappingSites;
    for (const auto& memory : trace.memories) {
        const auto& made = trace.calls[memory.created];
        if (memory.wrapsOtherMemory())
            wrappingSites.insert(made.site);
        if (!couldBeKept(memory))
            continue;
        auto& churn = churns[{facts.placeOf(made, facts.commandAt(memory.firstUse)),
                              classes.at({Index{made.site}, memory.bytes}), memory.context}];
        churn.add(memory);
        if (facts.covers(memory.created))
            churn.covered.push_back(&memory);
    }

    std::map<SiteOnDevice, Habit> places;
    std::map<SiteOnDevice, std::vector<const Memory*>> members;
    const bool mayFault =
        findBy(trace.devices, &TracedDevice::isCpu, true) &&
        std::ranges::any_of(trace.memories, [](const Memory& one) { return one.bytes >= MiB && couldBeKept(one); });
    const auto peaks = mayFault ? peaksOf(trace) : std::set<Time>();
    for (const auto& [key, churn] : churns) {
        const auto& [place, size, context] = key;
        // A few small buffers are a program's set-up, but large ones are dear in the shortest loop.
        const std::uint64_t leastRounds = size < MiB ? 16 : 4;
        // Where most were needed at once, they are the program's data.
        if (churn.covered.size() < 2 || churn.everMade < leastRounds || 2 * churn.pool.size() > churn.everMade)
            continue;
        auto& habit = places[place];
        append(members[place], churn.covered);
        if (habit.pattern != Pattern::FilledBufferChurn)
            habit.pattern = std::ranges::any_of(churn.covered, &Memory::copiesHost) ? Pattern::FilledBufferChurn
                                                                                    : Pattern::BufferChurn;
        for (const auto* memory : churn.covered) {
            const bool isFresh = memory->bytes >= alwaysFresh ||
                                 (memory->bytes >= MiB && peaks.contains(trace.calls[memory->created].start));
            habit.all.add(memory->created,
                          facts.secondsOf(memory->created) + facts.secondsOf(memory->released) +
                              (isFresh ? inSeconds(facts.commandAt(memory->firstUse).span().length()) : 0),
                          memory->bytes);
            if (churn.pool.contains(memory->created)) {
                habit.edit.apply(Change(), memory->created); // by which the finding knows their callers
                facts.keep(habit, *memory);
            } else if (!reuseBuffer(facts, habit, *memory, isFresh)) {
                habit.unpriced = Finding::Unpriced::NeedsCurves;
            }
        }
    }
    for (const auto& [place, memories] : members) {
        auto& habit = places[place];
        habit.mostAtOnce = mostAtOnce(facts, memories);
        habit.warn(Caveat::BesideHostMemory, wrappingSites.contains(place.first));
        habit.warn(Caveat::OutlivedByViews, std::ranges::any_of(memories, &Memory::outlivesItsHandle));
        habit.warn(Caveat::PartlyFilled,
                   habit.pattern == Pattern::FilledBufferChurn && !std::ranges::all_of(memories, &Memory::copiesHost));
    }
    return habitsAmong(places, 2);
}

} // namespace clscope::trace
