// Series of small transfers that could be one, and a value that is read back again and again.
#include "trace/rules/writers.h"

namespace clscope::trace {
namespace {

constexpr std::size_t shortestSeries = 4;

struct Piece {
    Index call;
    double cost;
};

std::vector<Piece> byPlace(const Facts& facts, std::vector<Piece> pieces)
{
    std::ranges::sort(pieces, {}, [&](const Piece& piece) {
        const auto& range = facts.deviceSideAt(piece.call);
        return std::tuple(range.memory, range.offset, range.size);
    });
    return pieces;
}

/// Where they lie on the device, in order.
std::vector<Range> placesOf(const Facts& facts, const std::vector<Piece>& pieces)
{
    return mapped(byPlace(facts, pieces), [&](const Piece& piece) { return facts.deviceSideAt(piece.call); });
}

/// Those that lie side by side, each in the order of its calls.
std::vector<std::vector<Piece>> stretchesOf(const Facts& facts, const std::vector<Piece>& pieces)
{
    std::vector<std::vector<Piece>> stretches;
    Range before;
    for (const auto& piece : byPlace(facts, pieces)) {
        const auto& range = facts.deviceSideAt(piece.call);
        if (stretches.empty() || range.memory != before.memory || range.offset != before.offset + before.size)
            stretches.emplace_back();
        stretches.back().push_back(piece);
        before = range;
    }
    for (auto& stretch : stretches)
        std::ranges::sort(stretch, {}, &Piece::call);
    return stretches;
}

bool anyOverlap(const std::vector<Range>& ranges)
{
    return std::ranges::adjacent_find(ranges, &Range::overlaps) != ranges.end();
}

/// Writing one block over pieces with gaps between them would destroy the gaps.
Pattern shapeOf(const std::vector<Range>& ranges, Direction direction)
{
    const bool readsSeveralBuffers = direction == Direction::Download && ranges.front().memory != ranges.back().memory;
    if ((anyOverlap(ranges) && !readsSeveralBuffers) || !std::ranges::all_of(ranges, &Range::exact))
        return Pattern::UnplacedPieces;
    bool adjacent = true;
    bool regular = true;
    for (std::size_t i = 1; i < ranges.size(); ++i) {
        const auto& [before, one] = std::tie(ranges[i - 1], ranges[i]);
        if (one.memory != before.memory)
            return Pattern::ScatteredPieces;
        adjacent &= one.offset == before.offset + before.size;
        regular &= one.size == before.size && one.offset - before.offset == ranges[1].offset - ranges[0].offset;
    }
    return adjacent ? Pattern::AdjacentPieces : regular ? Pattern::Rows : Pattern::ScatteredPieces;
}

/// By queue: the one that it counts as. Some libraries make a queue for each blocking transfer, and a thread's such
/// queues of one device keep their order as a single one would.
std::vector<Index> mergedQueuesOf(const Trace& trace)
{
    std::vector<std::size_t> commands(trace.queues.size());
    for (const auto& command : trace.commands)
        ++commands[static_cast<std::size_t>(command.queue)];
    std::vector<Index> merged(commands.size());
    std::map<std::pair<Time, Index>, Index> firsts; // by thread and device
    for (const auto& command : trace.commands) {
        const auto queue = static_cast<Index>(command.queue);
        merged[queue] =
            commands[queue] == 1 && trace.workOf(command).blocking
                ? firsts.try_emplace({Time{trace.calls[command.call].thread}, trace.deviceIndexOf(command)}, queue)
                      .first->second
                : queue;
    }
    return merged;
}

class PieceFinder {
public:
    explicit PieceFinder(Facts& facts)
        : m_facts(facts), m_mergedQueues(mergedQueuesOf(facts.trace)), m_queues(facts.trace.queues.size()),
          m_launches(facts.trace.devices.size()), m_pieceQueues(facts.trace.memories.size()),
          m_holdsResults(facts.trace.memories.size()), m_writers(facts)
    {
        for (const auto& command : facts.trace.commands)
            m_queues[m_mergedQueues[static_cast<std::size_t>(command.queue)]].runsKernels |=
                facts.trace.calls[command.call].info().action <= Action::Replay;
    }

    void take(const Step& step)
    {
        const auto& trace = m_facts.trace;
        auto& queue = m_queues[m_mergedQueues[static_cast<std::size_t>(step.command.queue)]];
        auto& launches = m_launches[trace.deviceIndexOf(step.command)];
        launches += step.call.info().action <= Action::Replay;
        const auto footprint = footprintOf(trace, step.command);
        if (footprint.unknown && !step.command.moves)
            for (auto& one : m_queues)
                end(one);
        m_anyHoldsResults |= footprint.unknown;
        if (!step.work.crossesTheLink())
            for (const auto& range : footprint.writes)
                m_holdsResults[range.memory] = true;
        m_writers.add(step.command, footprint);
        // Of a map and its unmap, the one that moves the data stands for both.
        if (step.work.kind == WorkKind::Other || step.work.mapsToWrite)
            return;
        // A queue that only moves data does so for the kernels of the others.
        const bool afterKernels = std::exchange(queue.launchesBefore, launches) != launches && !queue.runsKernels;
        const bool isSmall = isSmallTransfer(step.work) && step.command.moves;
        if (afterKernels || !isSmall || step.work.direction != queue.direction ||
            (!queue.bySite.empty() && queue.direction == Direction::Download &&
             m_writers.mayComeLater(queue.first, queue.last, step.command.call)))
            end(queue);
        for (const auto& ranges : {footprint.reads, footprint.writes})
            for (const auto& range : ranges) // another queue's command may use the pieces so far, or change the rest
                if (auto* other = std::exchange(m_pieceQueues[range.memory], isSmall ? &queue : nullptr);
                    other && (!isSmall || (other != &queue && (other->direction == Direction::Upload ||
                                                               step.work.direction == Direction::Upload))))
                    end(*other);
        if (!isSmall)
            return;
        queue.direction = step.work.direction;
        queue.first = queue.bySite.empty() ? step.command.call : queue.first;
        queue.last = step.command.call;
        queue.bySite[step.call.site].push_back({step.command.call, m_facts.costOf(step)});
    }

    Habits finish()
    {
        for (auto& queue : m_queues)
            end(queue);
        for (auto& [place, habit] : m_places)
            for (const auto other :
                 {Pattern::AdjacentPieces, Pattern::Rows, Pattern::ScatteredPieces, Pattern::UnplacedPieces})
                habit.warn(Caveat::OtherShapes, habit.pattern <= Pattern::Rows && other != habit.pattern &&
                                                    m_places.contains({place.first, other}));
        std::erase_if(m_places, [&](const auto& place) {
            return place.second.pattern == Pattern::ScalarReads ? place.second.all.count < 100
                                                                : !m_facts.matters(4 * place.second.all.seconds);
        });
        for (auto& [place, habit] : m_places)
            habit.startsVary = habit.pattern == Pattern::UnplacedPieces || m_lines.at(place.first.first).startsVary;
        return habitsAmong(m_places, 32);
    }

private:
    struct Line {
        Bytes start;             ///< of its first series
        bool startsVary = false; ///< as where another command came in the midst of its loop
    };

    struct QueueState {
        std::map<Index, std::vector<Piece>> bySite;
        Index first = none; ///< the calls of those pieces
        Index last = none;
        Direction direction{};
        bool runsKernels = false;
        std::uint64_t launchesBefore = 0; ///< on its device
    };

    Habit& habitFor(Index call, Pattern pattern)
    {
        auto& habit = m_places[{m_facts.placeOf(m_facts.trace.calls[call], m_facts.commandAt(call)), pattern}];
        habit.pattern = pattern;
        return habit;
    }

    /// Whether another line's uploads come amid these and overlap, so that merging would change their order.
    bool linesOverlap(const QueueState& queue, const std::vector<Piece>& series) const
    {
        if (queue.direction != Direction::Upload || queue.bySite.size() < 2)
            return false;
        std::vector<Piece> amid;
        for (const auto& [site, pieces] : queue.bySite)
            amid.insert(amid.end(), std::ranges::lower_bound(pieces, series.front().call, {}, &Piece::call),
                        std::ranges::upper_bound(pieces, series.back().call, {}, &Piece::call));
        return anyOverlap(placesOf(m_facts, amid));
    }

    bool canMerge(const std::vector<Piece>& pieces, const std::vector<Range>& places) const
    {
        // One place that is moved again and again is no series of pieces. It may be polled.
        if (places.front().exact && places.front() == places.back())
            return false;
        if (m_facts.workAt(pieces.front().call).image && places.front().memory != places.back().memory)
            return false;
        // What is yet to be made cannot be gathered.
        return std::ranges::none_of(
            pieces, [&](const Piece& piece) { return std::ranges::binary_search(m_facts.flow.unsettled, piece.call); });
    }

    void end(QueueState& queue)
    {
        for (const auto& [site, pieces] : queue.bySite) {
            const auto call = pieces.front().call;
            const auto& work = m_facts.workAt(call);
            const auto start = m_facts.deviceSideAt(call).offset;
            auto& line = m_lines.try_emplace(site, Line{start}).first->second;
            line.startsVary |= line.start != start;
            if (pieces.size() >= shortestSeries) {
                if (const auto places = placesOf(m_facts, pieces); canMerge(pieces, places))
                    mergeSeries(pieces, linesOverlap(queue, pieces) ? Pattern::UnplacedPieces
                                                                    : shapeOf(places, work.direction));
            } else if (std::ranges::all_of(pieces, [&](const Piece& one) { return readsAValue(one.call, line); })) {
                for (const auto& one : pieces)
                    addScalarRead(one.call, one.cost);
                const auto places = placesOf(m_facts, pieces);
                habitFor(call, Pattern::ScalarReads)
                    .warn(Caveat::ReadsInARow,
                          places.front() != places.back() && places.front().memory == places.back().memory);
            }
        }
        queue.bySite.clear();
    }

    /// Where the host only looks at its own data, there is no value to leave on the device; but there may be an array.
    bool readsAValue(Index call, const Line& line) const
    {
        const auto& work = m_facts.workAt(call);
        const auto memory = m_facts.moveAt(call).source.memory;
        return work.direction == Direction::Download && work.bytes <= scalarTransfer && work.blocking &&
               (memory == none || m_anyHoldsResults || m_holdsResults[memory] || line.startsVary);
    }

    void addScalarRead(Index call, double cost)
    {
        auto& habit = habitFor(call, Pattern::ScalarReads);
        if (habit.all.count == 0) { // it may steer the program, and then it stays
            habit.dependsOnSource = true;
            for (const bool keepsWait : {false, true})
                habit.edit.define({.removes = true, .keepsWait = keepsWait, .likelihood = Likelihood::Doubtful});
        } else { // the last stays in any case
            const bool isNeeded = m_facts.flow.isNeededWait[habit.relatedCall];
            habit.waitsThatStay += isNeeded;
            habit.edit.apply(Index{isNeeded}, habit.relatedCall);
        }
        habit.relatedCall = call;
        habit.all.add(call, cost, m_facts.workAt(call).bytes);
    }

    /// Several whole arrays, or a ring that wraps, are a few blocks and need no kernel to scatter them.
    void mergeSeries(const std::vector<Piece>& pieces, Pattern shape)
    {
        auto stretches =
            shape == Pattern::ScatteredPieces ? stretchesOf(m_facts, pieces) : std::vector<std::vector<Piece>>();
        if (stretches.empty() || stretches.size() * shortestSeries > pieces.size()) {
            merge(pieces, shape).rows.add(pieces.front().call, 0, pieces.size());
            return;
        }
        std::erase_if(stretches, [](const auto& stretch) { return stretch.size() == 1; });
        std::size_t merged = 0;
        for (const auto& stretch : stretches) {
            merge(stretch, Pattern::AdjacentPieces);
            merged += stretch.size();
        }
        auto& habit = habitFor(pieces.back().call, Pattern::AdjacentPieces);
        habit.rows.add(pieces.front().call, 0, merged);
        habit.mostAtOnce = std::max<std::uint64_t>(habit.mostAtOnce, stretches.size());
    }

    Habit& merge(const std::vector<Piece>& pieces, Pattern shape)
    {
        const auto last = pieces.back().call;
        auto& habit = habitFor(last, shape);
        Bytes bytes = 0;
        for (const auto& [call, cost] : pieces) {
            habit.all.add(call, cost, m_facts.workAt(call).bytes);
            bytes += m_facts.workAt(call).bytes;
            if (call == last)
                break;
            // The later pieces of an upload may be made from what an earlier one waited for.
            const auto map = m_facts.takeOut(habit, call, m_facts.workAt(call).direction == Direction::Upload);
            habit.warn(Caveat::OldBytesInMaps, map != none && m_facts.workAt(map).crossesTheLink());
        }
        const auto& work = m_facts.workAt(last);
        const auto merged = m_facts.transferTime(last, work.direction, work.route == Route::PinnedDirect, bytes);
        // Pieces that may be scattered also take a kernel to put them in their places.
        const auto scattering = shape == Pattern::ScatteredPieces || shape == Pattern::UnplacedPieces
                                    ? m_facts.pricesAt(last).of(Price::RoundTrip)
                                    : Amount();
        if (merged && scattering)
            habit.edit.apply(Change{.commandTakes = *merged + Amount{0, 0, scattering->high}, .grows = true}, last);
        else
            habit.unpriced = Finding::Unpriced::NeedsCurves;
        return habit;
    }

    Facts& m_facts;
    std::vector<Index> m_mergedQueues;
    std::vector<QueueState> m_queues;
    std::vector<std::uint64_t> m_launches;  ///< by device
    std::vector<QueueState*> m_pieceQueues; ///< by memory: the last that moved a piece of it
    std::vector<bool> m_holdsResults;       ///< by memory: the device may have written it
    bool m_anyHoldsResults = false;
    Writers m_writers;
    std::map<Index, Line> m_lines; ///< by site
    std::map<std::pair<SiteOnDevice, Pattern>, Habit> m_places;
};

} // namespace

Habits smallTransfers(Facts& facts)
{
    if (std::ranges::none_of(facts.trace.works, isSmallTransfer))
        return {};
    PieceFinder finder(facts);
    forEachStep(facts.trace, facts.summary.span, [&](const Step& step) { finder.take(step); });
    return finder.finish();
}

} // namespace clscope::trace
