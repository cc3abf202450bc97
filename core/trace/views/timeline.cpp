#include "trace/views/timeline.h"

#include <cmath>
#include <numeric>
#include <span>

namespace clscope::trace {
namespace {

constexpr std::size_t mostLanesEach = 6;
/// Commands of an in-order queue may seem to overlap by as much as the device's clock is uncertain.
constexpr Time clockUncertainty = 50'000;
/// An event this wide is drawn by itself.
constexpr double narrowestEvent = 2;
/// Keeps a repaint short.
constexpr std::size_t mostSearchedInAMark = 256;

} // namespace

Timeline::Timeline(TracePtr trace)
    : m_trace(std::move(trace)), m_bands(bandsOf(*m_trace)), m_memory(liveMemory(*m_trace))
{
    std::vector<std::vector<Lane>> threads(m_trace->threads.size());
    std::vector<std::vector<Lane>> queues(m_trace->queues.size());
    for (Index i = 0; i < m_trace->calls.size(); ++i)
        add(threads[static_cast<std::size_t>(m_trace->calls[i].thread)], false, i, 0);
    for (Index i = 0; i < m_trace->commands.size(); ++i)
        if (const auto& command = m_trace->commands[i]; command.timed != Timed::No) {
            const auto queue = static_cast<std::size_t>(command.queue);
            const bool mayOverlap = m_trace->queues[queue].outOfOrder && command.timed == Timed::ByEvent;
            add(queues[queue], true, i, mayOverlap ? 0 : clockUncertainty);
        }

    for (auto* groups : {&threads, &queues})
        for (Index i = 0; i < groups->size(); ++i)
            if (auto& group = (*groups)[i]; !group.empty()) {
                group.front().name = groups == &threads ? m_trace->threadName(i) : m_trace->queueName(i);
                std::ranges::move(group, std::back_inserter(m_lanes));
            }
    for (const auto& [time, bytes] : m_memory)
        m_peakMemory = std::max(m_peakMemory, bytes);
}

void Timeline::add(std::vector<Lane>& group, bool ofCommands, Index item, Time tolerance) const
{
    const auto span = ofCommands ? m_trace->commands[item].span() : m_trace->calls[item].span();
    auto lane = std::ranges::find_if(group, [&](const Lane& one) { return one.end <= span.from + tolerance; });
    if (lane == group.end())
        lane =
            group.size() < mostLanesEach ? group.insert(group.end(), Lane{.ofCommands = ofCommands}) : group.end() - 1;
    if (lane->items.size() % stride == 0)
        lane->sums.push_back(lane->total);
    lane->items.push_back(item);
    lane->total[static_cast<std::size_t>(activityOf(*lane, item))] += span.length();
    lane->end = std::max(lane->end, span.to);
}

Span Timeline::spanOf(const Lane& lane, Index item) const
{
    return lane.ofCommands ? m_trace->commands[item].span() : m_trace->calls[item].span();
}

Activity Timeline::activityOf(const Lane& lane, Index item) const
{
    if (!lane.ofCommands && !m_trace->calls[item].hasCommand())
        return trace::activityOf(*m_trace, m_trace->calls[item]);
    // A call has its command's colour, so that the eye can pair them.
    const auto& command = m_trace->commands[lane.ofCommands ? item : m_trace->calls[item].command()];
    return std::min(trace::activityOf(m_trace->workOf(command)), Activity::OtherCalls);
}

Event Timeline::eventOf(const Lane& lane, Index item) const
{
    return {lane.ofCommands ? m_trace->commands[item].call : item, lane.ofCommands};
}

std::size_t Timeline::firstFrom(const Lane& lane, Time time, std::size_t from) const
{
    const auto isEarlier = [&](Index item) { return spanOf(lane, item).from < time; };
    // In growing steps, because the next pixel's events are near this one's.
    std::size_t step = 1;
    for (; from + step < lane.items.size() && isEarlier(lane.items[from + step]); step *= 4)
        from += step;
    const auto first = lane.items.begin() + static_cast<std::ptrdiff_t>(from);
    const auto last = lane.items.begin() + static_cast<std::ptrdiff_t>(std::min(from + step, lane.items.size()));
    return static_cast<std::size_t>(std::partition_point(first, last, isEarlier) - lane.items.begin());
}

Breakdown Timeline::sumBefore(const Lane& lane, std::size_t position) const
{
    if (position == lane.items.size())
        return lane.total;
    auto sums = lane.sums[position / stride];
    for (auto i = position - position % stride; i < position; ++i)
        sums[static_cast<std::size_t>(activityOf(lane, lane.items[i]))] += spanOf(lane, lane.items[i]).length();
    return sums;
}

std::vector<Mark> Timeline::marks(std::size_t index, const Span& view, int pixels) const
{
    const double perPixel = static_cast<double>(std::max<Time>(1, view.length())) / pixels;
    const auto xOf = [&](Time time) {
        return std::clamp(static_cast<double>(time - view.from) / perPixel, 0.0, static_cast<double>(pixels));
    };
    std::vector<Mark> marks;
    if (index >= m_lanes.size()) {
        const auto& bands = m_bands.rows[index - m_lanes.size()].bands;
        const auto after = [&](auto from, Time time) {
            return std::partition_point(from, bands.end(), [=](const Band& one) { return one.span.to <= time; });
        };
        for (auto band = after(bands.begin(), view.from); band != bands.end() && band->span.from < view.to;
             band = after(band + 1, view.from + static_cast<Time>(marks.back().right * perPixel))) {
            const double left = std::max(xOf(band->span.from), marks.empty() ? 0 : marks.back().right);
            marks.push_back({.left = left,
                             .right = std::max(xOf(band->span.to), left + 1),
                             .activity = Activity::Host,
                             .band = &*band});
        }
        return marks;
    }
    const auto& lane = m_lanes[index];
    const auto isWide = [&](Index item) {
        return static_cast<double>(spanOf(lane, item).length()) >= narrowestEvent * perPixel;
    };

    auto at = firstFrom(lane, view.from);
    at -= at > 0 && spanOf(lane, lane.items[at - 1]).to > view.from;
    while (at < lane.items.size() && spanOf(lane, lane.items[at]).from < view.to) {
        const Index item = lane.items[at];
        const auto span = spanOf(lane, item);
        const double pixel = std::floor(xOf(span.from));
        auto next =
            isWide(item)
                ? at + 1
                : std::max(at + 1,
                           firstFrom(lane, view.from + static_cast<Time>(std::ceil((pixel + 1) * perPixel)), at));
        next -= next > at + 1 && isWide(lane.items[next - 1]); // only the last to start in a pixel can be wider than it
        if (next == at + 1) {
            marks.push_back({xOf(span.from), std::max(xOf(span.to), xOf(span.from) + 1), activityOf(lane, item), 1,
                             eventOf(lane, item)});
        } else {
            auto sums = sumBefore(lane, next);
            std::ranges::transform(sums, sumBefore(lane, at), sums.begin(), std::minus());
            const auto covered = static_cast<double>(std::accumulate(sums.begin(), sums.end(), Time{0}));
            const double right = std::max(pixel + 1, std::floor(xOf(spanOf(lane, lane.items[next - 1]).to)));
            marks.push_back({pixel, right, static_cast<Activity>(std::ranges::max_element(sums) - sums.begin()),
                             std::min(1.0, covered / perPixel / (right - pixel))});
        }
        marks.back().first = at;
        marks.back().count = next - at;
        at = next;
    }
    return marks;
}

bool Timeline::mayMatch(std::size_t index, const Mark& mark, const Search& search) const
{
    if (mark.band)
        return false;
    const auto& lane = m_lanes[index];
    return mark.count > mostSearchedInAMark ||
           std::ranges::any_of(std::span(lane.items).subspan(mark.first, mark.count),
                               [&](Index item) { return search.matches(eventOf(lane, item)); });
}

std::vector<Bytes> Timeline::memory(const Span& view, int pixels) const
{
    std::vector<Bytes> columns;
    auto change = std::ranges::upper_bound(m_memory, view.from, {}, &std::pair<Time, Bytes>::first);
    Bytes held = change == m_memory.begin() ? 0 : (change - 1)->second;
    for (int pixel = 1; pixel <= pixels; ++pixel) {
        auto& most = columns.emplace_back(held);
        for (const Time end = view.from + view.length() * pixel / pixels;
             change != m_memory.end() && change->first < end; ++change)
            most = std::max(most, held = change->second);
    }
    return columns;
}

Span Timeline::spanOf(const Event& event) const
{
    const auto& call = m_trace->calls[event.call];
    return event.isCommand ? m_trace->commands[call.command()].span() : call.span();
}

std::optional<std::size_t> Timeline::positionIn(const Lane& lane, const Event& event) const
{
    const Index item = event.isCommand ? m_trace->calls[event.call].command() : event.call;
    const auto found = std::ranges::lower_bound(lane.items, item);
    if (lane.ofCommands != event.isCommand || found == lane.items.end() || *found != item)
        return {};
    return found - lane.items.begin();
}

std::optional<std::size_t> Timeline::laneOf(const Event& event) const
{
    for (std::size_t lane = 0; lane < m_lanes.size(); ++lane)
        if (positionIn(m_lanes[lane], event))
            return lane;
    return {};
}

std::optional<Event> Timeline::eventAt(std::size_t index, Time time, Time slack) const
{
    if (index >= m_lanes.size())
        return {};
    const auto& lane = m_lanes[index];
    const auto after = firstFrom(lane, time);
    std::optional<Event> nearest;
    for (auto i = after - (after > 0); i <= after && i < lane.items.size(); ++i) {
        const auto span = spanOf(lane, lane.items[i]);
        if (const Time distance = std::max({Time{0}, span.from - time, time - span.to}); distance <= slack) {
            nearest = eventOf(lane, lane.items[i]);
            slack = distance - 1;
        }
    }
    return nearest;
}

std::optional<Event> Timeline::neighbourOf(const Event& event, int direction) const
{
    for (const auto& lane : m_lanes)
        if (const auto position = positionIn(lane, event); position && *position + direction < lane.items.size())
            return eventOf(lane, lane.items[*position + direction]);
    return {};
}

} // namespace clscope::trace
