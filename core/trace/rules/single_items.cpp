// Small items that each make their own trip: up, through the kernels, and down.
#include "trace/rules/rule.h"

#include <unordered_set>

namespace clscope::trace {
namespace {

constexpr std::size_t fewestItems = 16;

enum class Leg { Upload, Kernel, Download, Other };

/// One thread's items that could travel together.
struct Batch {
    std::vector<Index> commands; ///< item by item
    std::size_t perItem = 0;
    std::vector<Index> waits;
    std::unordered_set<Word> inputs;    ///< the host's addresses
    std::unordered_set<Index> uploaded; ///< memories

    std::span<const Index> last() const { return std::span(commands).last(perItem); }
};

class ItemFinder {
public:
    explicit ItemFinder(Facts& facts)
        : m_facts(facts), m_trace(facts.trace), m_threads(m_trace.threads.size()), m_users(m_trace.memories.size())
    {
    }

    void take(const Call& call)
    {
        const auto index = m_trace.indexOf(call);
        auto& thread = m_threads[static_cast<std::size_t>(call.thread)];
        if (!call.hasCommand()) {
            if (!thread.batch.commands.empty() && isWait(m_trace, call))
                thread.batch.waits.push_back(index);
            return;
        }
        const auto footprint = footprintOf(m_trace, m_trace.commandOf(call));
        for (const auto& ranges : {footprint.reads, footprint.writes})
            for (const auto& range : ranges)
                if (auto* other = std::exchange(m_users[range.memory], &thread); other && other != &thread)
                    interrupt(*other);
        const auto leg = legOf(index);
        if (leg == Leg::Other)
            return interrupt(thread);
        if (!thread.item.empty() && leg < thread.leg)
            endItem(thread);
        if (leg == Leg::Upload || !thread.item.empty())
            thread.item.push_back(index);
        else
            end(thread.batch);
        thread.leg = leg;
    }

    Habits finish()
    {
        for (auto& thread : m_threads)
            interrupt(thread);
        return habitsAmong(m_places, 100, Pattern::SingleItems);
    }

private:
    struct ThreadState {
        Batch batch;
        std::vector<Index> item; ///< the commands of the one under way
        Leg leg = Leg::Upload;
    };

    Leg legOf(Index call) const
    {
        const auto& command = m_facts.commandAt(call);
        const auto& work = m_trace.workOf(command);
        if (!m_facts.keepsInOrder(call, call) || footprintOf(m_trace, command).passesData)
            return Leg::Other;
        if (work.kind == WorkKind::Kernel)
            return m_trace.bindings[command.data].reachesHost ? Leg::Other : Leg::Kernel;
        const auto action = m_trace.calls[call].info().action;
        if (!isSmallTransfer(work) || work.image || m_facts.flow.downloadBehind(call) != none)
            return Leg::Other;
        return action == Action::Write ? Leg::Upload : action == Action::Read ? Leg::Download : Leg::Other;
    }

    /// Whether it has kernels, and they may write only what it moves. Anything else may carry data to the next item.
    /// So may an output that it has not yet set, such as a total, in a kernel that reads what it writes.
    bool standsAlone(std::span<const Index> item) const
    {
        std::set<Index> moved;
        std::set<Index> written;
        for (const auto call : item) {
            const auto footprint = footprintOf(m_trace, m_facts.commandAt(call));
            const auto leg = legOf(call);
            const bool updates = leg == Leg::Kernel && m_trace.kernels[m_facts.workAt(call).kernel].updates;
            for (const auto& range : leg == Leg::Download ? footprint.reads : footprint.writes) {
                if (updates && !moved.contains(range.memory) && !written.contains(range.memory))
                    return false;
                (leg == Leg::Kernel ? written : moved).insert(range.memory);
            }
        }
        return !written.empty() && std::ranges::includes(moved, written);
    }

    /// As where two buffers take turns for this frame and the last.
    bool takesAnEarlierInput(const Batch& batch, std::span<const Index> item) const
    {
        std::set<Index> own;
        for (const auto call : item)
            if (legOf(call) == Leg::Upload)
                own.insert(m_facts.deviceSideAt(call).memory);
            else
                for (const auto& range : footprintOf(m_trace, m_facts.commandAt(call)).reads)
                    if (batch.uploaded.contains(range.memory) && !own.contains(range.memory))
                        return true;
        return false;
    }

    /// False if none is new. Memory that is filled again for each item may hold what the host made of the last result.
    bool addInputs(Batch& batch, std::span<const Index> item) const
    {
        bool isNew = false;
        for (const auto call : item)
            if (legOf(call) == Leg::Upload) {
                isNew |= batch.inputs.insert(m_facts.moveAt(call).host).second;
                batch.uploaded.insert(m_facts.deviceSideAt(call).memory);
            }
        return isNew;
    }

    void endItem(ThreadState& thread)
    {
        auto& [batch, item, leg] = thread;
        const auto shapeOf = [&](Index call) {
            const auto& command = m_facts.commandAt(call);
            return std::tuple(Index{m_trace.calls[call].site}, command.work, Time{command.queue});
        };
        const bool isWhole = leg == Leg::Download && standsAlone(item);
        if (!isWhole || !std::ranges::equal(batch.last(), item, {}, shapeOf, shapeOf) ||
            takesAnEarlierInput(batch, item) || !addInputs(batch, item))
            end(batch);
        if (isWhole) {
            if (batch.commands.empty())
                addInputs(batch, item);
            append(batch.commands, item);
            batch.perItem = item.size();
        }
        item.clear();
    }

    void interrupt(ThreadState& thread)
    {
        if (!thread.item.empty())
            endItem(thread);
        end(thread.batch);
    }

    void end(Batch& batch)
    {
        if (batch.commands.empty())
            return;
        if (batch.commands.size() >= fewestItems * batch.perItem)
            merge(batch);
        batch = {};
    }

    /// What the last item's command at this place takes when it stands for all the items'. Nothing without curves.
    std::optional<Amount> lengthForAll(const Batch& batch, std::size_t place)
    {
        const auto call = batch.last()[place];
        const auto& work = m_facts.workAt(call);
        const auto items = batch.commands.size() / batch.perItem;
        if (work.kind != WorkKind::Kernel)
            return m_facts.transferTime(call, work.direction, work.route == Route::PinnedDirect, items * work.bytes);
        const double empty = m_facts.pricesAt(call).of(Price::EmptyEvent).value_or(Amount()).seconds;
        double all = 0;
        for (; place < batch.commands.size(); place += batch.perItem)
            all += std::max(0.0, inSeconds(m_facts.commandAt(batch.commands[place]).span().length()) - empty);
        return m_facts.sideBySide(call, items, all);
    }

    /// Than an item's upload or its kernels put there.
    bool mayHoldMore(const Batch& batch, const Range& moved) const
    {
        if (!m_facts.isWhole(moved))
            return true;
        const auto& memory = m_trace.memories[moved.memory];
        return !batch.uploaded.contains(moved.memory) &&
               (memory.copiesHost || memory.firstUse < batch.commands.front());
    }

    void merge(const Batch& batch)
    {
        const auto last = batch.last();
        auto& habit = m_places[m_facts.placeOf(m_trace.calls[last.front()], m_facts.commandAt(last.front()))];
        if (!std::exchange(habit.dependsOnSource, true))
            habit.edit.define({.removes = true, .likelihood = Likelihood::Doubtful});
        habit.relatedCall = last.back();
        for (const auto call : last)
            if (legOf(call) == Leg::Kernel)
                habit.warn(Caveat::ThreeDimensions, m_facts.workAt(call).dimensions == 3);
            else
                habit.warn(Caveat::PresetContents, mayHoldMore(batch, m_facts.deviceSideAt(call)));
        for (auto first = batch.commands.begin(); first != batch.commands.end(); first += std::ssize(last))
            habit.all.add(*first,
                          inSeconds(m_facts.commandAt(first[std::ssize(last) - 1]).end - m_trace.calls[*first].start),
                          m_facts.workAt(*first).bytes);
        for (const auto* calls : {&batch.commands, &batch.waits})
            for (const auto call : *calls)
                if (call < last.front() && !m_facts.mayCompile(call))
                    habit.edit.apply(0, call);
        for (std::size_t place = 0; place < last.size(); ++place)
            if (const auto length = lengthForAll(batch, place))
                habit.edit.apply(Change{.likelihood = Likelihood::Doubtful, .commandTakes = length, .grows = true},
                                 last[place]);
            else
                habit.unpriced = Finding::Unpriced::NeedsCurves;
    }

    Facts& m_facts;
    const Trace& m_trace;
    std::vector<ThreadState> m_threads;
    std::vector<ThreadState*> m_users; ///< by memory: the last
    std::map<SiteOnDevice, Habit> m_places;
};

} // namespace

Habits singleItems(Facts& facts)
{
    if (std::ranges::none_of(facts.trace.works, isSmallTransfer))
        return {};
    ItemFinder finder(facts);
    for (const auto& call : facts.calls())
        finder.take(call);
    return finder.finish();
}

} // namespace clscope::trace
