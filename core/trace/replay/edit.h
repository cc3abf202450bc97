// A change to a program, as the replay understands it.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

/// Seconds, with the range that the noise of the curves, or the doubt of a model, allows.
struct Amount {
    double seconds = 0;
    double low = seconds;
    double high = seconds;

    Amount operator+(const Amount& other) const
    {
        return {seconds + other.seconds, low + other.low, high + other.high};
    }
    Amount operator*(double factor) const { return {seconds * factor, low * factor, high * factor}; }
    /// What is left, and never less than nothing.
    Amount operator-(const Amount& other) const
    {
        return {std::max(0.0, seconds - other.seconds), std::max(0.0, low - other.high),
                std::max(0.0, high - other.low)};
    }
};

/// That the user is free to make a change. The least saving has only the sure ones, and only the most has them all.
enum class Likelihood : std::uint8_t { Sure, Doubtful, Unlikely };

/// What becomes of one call, and of its command.
struct Change {
    bool removes = false;
    bool keepsWait = false;    ///< a blocking call that is removed, or moved to a lane, still waits
    bool dropsGap = false;     ///< the host's work before it goes too
    bool onlyEnqueues = false; ///< the driver no longer allocates or stages anything for it
    Likelihood likelihood = Likelihood::Sure;
    bool followsAtOnce = false;         ///< the driver no longer frees anything between the last command and this one
    bool keepsOrder = false;            ///< in a lane, it still follows the last such command of its thread
    std::uint8_t lane = 0;              ///< from 1: it moves to a queue of its own, and the host no longer waits for it
    std::optional<Amount> callTakes;    ///< at most
    std::optional<Amount> commandTakes; ///< at most, unless it `grows`
    bool grows = false;
    Amount commandScale{1};
    Amount commandLess;
    Amount hostMore;        ///< to set memory up, which two edits that both need it do once
    Amount hostLess;        ///< out of the gaps that follow it
    double inDriver = 0;    ///< seconds of the host's work before it that now keep other threads out of the driver
    double gapScale = 1;    ///< of the host's work before it
    Amount hiddenShare;     ///< of the host's work before it, what is done during the last wait instead
    double setUpSpared = 0; ///< the share of what it allocates that goes, where it is the first use of several buffers
};

class Edit {
public:
    /// Many calls share a change, so it is defined once.
    Index define(const Change& change)
    {
        m_changes.push_back(change);
        return static_cast<Index>(m_changes.size() - 1);
    }
    void apply(Index change, Index call) { m_marks.emplace_back(call, change); }
    void apply(const Change& change, Index call) { apply(define(change), call); }

    void remove(Index call, bool keepingWait = false)
    {
        auto& change = m_removals[keepingWait];
        change = change == none ? define({.removes = true, .keepsWait = keepingWait}) : change;
        apply(change, call);
    }

    /// All of its changes so far.
    void makeNoSurerThan(Likelihood likelihood)
    {
        for (auto& change : m_changes)
            change.likelihood = std::max(change.likelihood, likelihood);
    }

    /// Returns the share of its marks that stay.
    double keepOnly(const std::function<bool(Index call)>& stays)
    {
        const auto all = static_cast<double>(m_marks.size());
        return all > 0 ? 1 - static_cast<double>(
                                 std::erase_if(m_marks, [&](const auto& mark) { return !stays(mark.first); })) /
                                 all
                       : 0;
    }

    const std::vector<Change>& changes() const { return m_changes; }
    /// Calls, each with its change.
    const std::vector<std::pair<Index, Index>>& marks() const { return m_marks; }

private:
    std::vector<Change> m_changes;
    std::vector<std::pair<Index, Index>> m_marks;
    std::array<Index, 2> m_removals{none, none};
};

/// By call.
inline std::vector<bool> removedBy(const Trace& trace, const std::vector<const Edit*>& edits)
{
    std::vector<bool> goes(trace.calls.size());
    for (const auto* edit : edits)
        for (const auto& [call, change] : edit->marks())
            goes[call] = goes[call] || edit->changes()[change].removes;
    return goes;
}

} // namespace clscope::trace
