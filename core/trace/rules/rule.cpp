#include "trace/rules/rule.h"

namespace clscope::trace {

Time lengthOfUnion(std::vector<Span> spans)
{
    std::ranges::sort(spans, {}, &Span::from);
    Time length = 0;
    Time covered = -never;
    for (const auto& [from, to] : spans) {
        length += std::max<Time>(0, to - std::max(from, covered));
        covered = std::max(covered, to);
    }
    return length;
}

std::uint64_t mostOverlapping(std::vector<Span> spans)
{
    std::ranges::sort(spans, {}, &Span::from);
    std::multiset<Time> ends;
    std::size_t most = 0;
    for (const auto& [from, to] : spans) {
        ends.erase(ends.begin(), ends.upper_bound(from));
        ends.insert(to);
        most = std::max(most, ends.size());
    }
    return most;
}

bool Facts::covers(Index call) const
{
    return call != none && trace.calls[call].start >= summary.span.from && trace.calls[call].start < summary.span.to;
}

std::span<const Call> Facts::calls() const
{
    const auto [first, last] = trace.callsIn(summary.span);
    return std::span(trace.calls).subspan(first, last - first);
}

bool Facts::keepsInOrder(Index one, Index other) const
{
    const auto queue = static_cast<std::size_t>(commandAt(one).queue);
    return commandAt(one).queue == commandAt(other).queue && !trace.queues[queue].outOfOrder;
}

std::optional<Amount> Facts::transferTime(Index call, Direction direction, bool pinned, Bytes size)
{
    const auto whole = pricesAt(call).of(transferPrice(direction, pinned), size);
    const auto least = pricesAt(call).of(transferPrice(direction, pinned), 1);
    return whole && least ? std::optional(*whole - Amount{least->seconds}) : std::nullopt;
}

std::optional<Amount> Facts::allocationTime(Index call)
{
    const auto whole = pricesAt(call).of(Price::NewBuffer, workAt(call).bytes);
    const auto paged = transferTime(call, workAt(call).direction, false, workAt(call).bytes);
    if (!whole || !paged)
        return {};
    const auto& command = commandAt(call);
    const double beyondTheCurve =
        inSeconds(std::max<Time>(trace.calls[call].end, command.end) - trace.calls[call].start) - paged->low;
    const double most = std::max(whole->high, beyondTheCurve);
    // Releasing is about as much work, in the same state of the caches, and none where the driver keeps the memory for
    // the next buffer. One that is still in use tells nothing.
    if (const auto memory = command.moves ? deviceSideAt(call).memory : none; memory != none)
        if (const auto& buffer = trace.memories[memory];
            buffer.released != none && commandAt(buffer.lastUse).end <= trace.calls[buffer.released].start) {
            const double releasing = std::min(most, graph.secondsWithoutWaiting(buffer.released));
            return Amount{releasing, std::min(whole->seconds, releasing), most};
        }
    return Amount{whole->seconds, whole->low, most};
}

Amount Facts::sideBySide(Index call, std::size_t launches, double work) const
{
    return {work * std::max(occupancyOf(workAt(call), deviceAt(call)), 1 / static_cast<double>(launches)), 0, work};
}

std::uint64_t Facts::callsLike(const Call& call) const
{
    const auto& bySite = summary.callsBySite;
    const auto row = std::ranges::find_if(
        bySite, [&](const CallRow& one) { return one.site == call.site && one.name == call.info().name; });
    return row == bySite.end() ? 0 : row->count;
}

bool Facts::matters(double saving) const
{
    return saving >= std::max({1e-3, 0.03 * activeSeconds, 0.005 * seconds});
}

Index Facts::takeOut(Habit& habit, Index call, bool waitMayStay) const
{
    const auto map = moveAt(call).map;
    const auto waiter = map == none ? call : map;
    const bool stays = waitMayStay && flow.isNeededWait[waiter];
    habit.waitsThatStay += stays;
    habit.edit.remove(waiter, stays);
    if (map != none)
        habit.edit.remove(call);
    return map;
}

void Facts::leaveOut(Habit& habit, Index index) const
{
    const auto& call = trace.calls[index];
    if (!call.hasCommand()) { // a buffer that is made from the host's data
        habit.all.add(index, secondsOf(index), trace.memories[call.memory()].bytes);
        return habit.edit.apply(Change{.callTakes = Amount()}, index);
    }
    const auto& command = trace.commandOf(call);
    habit.all.add(
        index, inSeconds(std::max(command.span().length(), std::min(call.span().length(), call.end - command.start))),
        trace.workOf(command).bytes);
    if (takeOut(habit, index) != none)
        habit.edit.apply(Change{.dropsGap = true, .likelihood = Likelihood::Doubtful},
                         index); // in which the host filled the mapping
}

void Facts::addLine(Habit& habit, const Instances& line) const
{
    habit.spansLines |= habit.all.count > 0 && trace.calls[habit.all.call].site != trace.calls[line.call].site;
    habit.all = {line.seconds >= habit.secondsOfLine ? line.call : habit.all.call, habit.all.count + line.count,
                 habit.all.seconds + line.seconds};
    habit.secondsOfLine = std::max(habit.secondsOfLine, line.seconds);
}

} // namespace clscope::trace
