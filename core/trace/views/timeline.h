// A trace's lanes, and what to draw of them at any zoom, in time that does not grow with the trace.
#pragma once

#include "trace/host/bands.h"
#include "trace/read/summary.h"

namespace clscope::trace {

/// A call, or its command.
struct Event {
    Index call;
    bool isCommand = false;
    bool operator==(const Event&) const = default;
};

/// A stretch of pixels: one event, or a summary of those that are too small to tell apart.
struct Mark {
    double left;
    double right;
    Activity activity; ///< the one that fills most of it
    double coverage = 1;
    std::optional<Event> event;
    std::size_t first = 0; ///< a position in its lane
    std::size_t count = 1;
    const Band* band = nullptr; ///< in place of an event
};

class Search;

class Timeline {
public:
    explicit Timeline(TracePtr trace);

    const Trace& trace() const { return *m_trace; }
    /// Those of calls and commands, and then those of bands.
    std::size_t laneCount() const { return m_lanes.size() + m_bands.rows.size(); }
    /// Empty for a further lane of the same thread or queue, which overlapping events get.
    const std::string& laneName(std::size_t lane) const
    {
        return lane < m_lanes.size() ? m_lanes[lane].name : m_bands.rows[lane - m_lanes.size()].name;
    }
    std::vector<Mark> marks(std::size_t lane, const Span& view, int pixels) const;
    /// False only if none of the mark's events matches. Of very many, that is not worked out.
    bool mayMatch(std::size_t lane, const Mark& mark, const Search& search) const;
    /// For each pixel, the most device memory that was held during it.
    std::vector<Bytes> memory(const Span& view, int pixels) const;
    Bytes peakMemory() const { return m_peakMemory; }

    Span spanOf(const Event& event) const;
    std::optional<std::size_t> laneOf(const Event& event) const;
    /// The event at this time; or else the nearest, if it is within `slack`.
    std::optional<Event> eventAt(std::size_t lane, Time time, Time slack) const;
    /// The next event of the lane in a direction, 1 or -1.
    std::optional<Event> neighbourOf(const Event& event, int direction) const;
    /// A call's command or a command's call, and the commands that either waited for.
    std::vector<Event> relatedTo(const Event& event) const;
    std::string titleOf(const Event& event) const;
    /// A line for each fact.
    Strings detailsOf(const Event& event) const;
    const std::string& labelOf(const Band& band) const { return m_bands.labels[band.label]; }
    /// Of the band at this time; nothing if there is none.
    Strings bandDetailsAt(std::size_t lane, Time time) const;

private:
    /// Durations are summed ahead for this many events at a time.
    static constexpr std::size_t stride = 32;

    struct Lane {
        std::string name;
        bool ofCommands;
        std::vector<Index> items;    ///< calls or commands, which do not overlap
        std::vector<Breakdown> sums; ///< of the items before each stride
        Breakdown total{};
        Time end = 0;
    };

    void add(std::vector<Lane>& group, bool ofCommands, Index item, Time tolerance) const;
    Span spanOf(const Lane& lane, Index item) const;
    Activity activityOf(const Lane& lane, Index item) const;
    Event eventOf(const Lane& lane, Index item) const;
    /// The first item from `from` on that starts at or after the time.
    std::size_t firstFrom(const Lane& lane, Time time, std::size_t from = 0) const;
    Breakdown sumBefore(const Lane& lane, std::size_t position) const;
    std::optional<std::size_t> positionIn(const Lane& lane, const Event& event) const;

    TracePtr m_trace;
    std::vector<Lane> m_lanes;
    Bands m_bands;
    std::vector<std::pair<Time, Bytes>> m_memory;
    Bytes m_peakMemory = 0;
};

/// Finds events by part of a function's, kernel's, route's or place's name, in any letter case.
class Search {
public:
    Search(const Trace& trace, std::string_view text);

    bool matches(const Event& event) const;
    /// The next match after a call, or with direction -1 before it, going round at the ends.
    std::optional<Event> next(Index call, int direction) const;

private:
    const Trace& m_trace;
    std::vector<char> m_functions;
    std::vector<char> m_works;
    std::vector<char> m_sites;
};

} // namespace clscope::trace
