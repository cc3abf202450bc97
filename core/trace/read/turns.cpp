#include "trace/read/turns.h"

#include "trace/read/distribution.h"
#include "trace/read/estimates.h"

namespace clscope::trace {
namespace {

constexpr std::size_t leastEvidence = 16;
/// Bytes a nanosecond. Even fresh pages are copied faster.
constexpr double slowestStaging = 2;

/// By process, in the order in which they ended. None for a process with one thread, or with a CPU device, where it is
/// the cores that threads queue for.
std::vector<std::vector<Index>> contendersOf(const Trace& trace)
{
    std::vector<int> threads(trace.processes.size());
    for (const auto& thread : trace.threads)
        ++threads[thread.process];
    for (const auto& queue : trace.queues)
        if (trace.devices[queue.device].isCpu)
            threads[queue.process] = 0;
    std::vector<std::vector<Index>> all(threads.size());
    if (std::ranges::none_of(threads, [](int count) { return count > 1; }))
        return all;
    for (const auto& call : trace.calls)
        if (const auto process = trace.threads[static_cast<std::size_t>(call.thread)].process;
            threads[process] > 1 && turnOf(trace, call) != Turn::None && !call.unfinished)
            all[process].push_back(trace.indexOf(call));
    for (auto& calls : all)
        std::ranges::stable_sort(calls, {}, [&](Index call) { return Time{trace.calls[call].end}; });
    return all;
}

/// How long after its start the call before it ended, if that was another thread's.
Time heldUpBy(const Call& before, const Call& call)
{
    return before.thread == call.thread ? 0 : std::max<Time>(0, before.end - call.start);
}

/// Where threads run freely, another's call may end at any moment of a launch, so as often in its second half as in its
/// first. Where they take turns, the whole launch is still to do.
bool showsTurns(const Trace& trace, const std::vector<Index>& calls)
{
    Distribution lengths, rests;
    std::size_t overlapped = 0;
    for (std::size_t i = 1; i < calls.size(); ++i)
        if (const auto& call = trace.calls[calls[i]]; call.info().action == Action::Launch) {
            const Time wait = heldUpBy(trace.calls[calls[i - 1]], call);
            (wait > 0 ? rests : lengths).add(call.span().length() - wait);
            overlapped += wait > 0;
        }
    const auto usual = lengths.quantile(0.25);
    return overlapped >= leastEvidence && usual && *rests.quantile(0.25) > *usual / 2;
}

/// Calls that are alike take alike times.
std::pair<Index, Index> kindOf(const Trace& trace, const Call& call)
{
    return {Index{call.site}, call.hasCommand() ? trace.commandOf(call).work : none};
}

/// It lets go of the driver while its last piece travels, and needs it once more to return.
bool isStagedUpload(const Trace& trace, const Call& call)
{
    const auto* work = call.hasCommand() ? &trace.workOf(trace.commandOf(call)) : nullptr;
    return work && work->blocking && work->direction == Direction::Upload && isStaged(trace, trace.commandOf(call));
}

/// It pins its buffer, in several goes.
bool isFirstMap(const Trace& trace, const Call& call)
{
    return call.info().action == Action::Map && call.hasCommand() && trace.commandOf(call).firstUse;
}

bool letsGoEarly(const Trace& trace, const Call& call)
{
    return isStagedUpload(trace, call) || isFirstMap(trace, call);
}

/// Calls that had to wait for one which lets go early may end before it does, and seem to have taken its time. That is
/// what they do not account for between their ends: for an upload, the longest such stretch that may be its staging.
class EarlyLeavers {
public:
    /// `own` is by holder.
    EarlyLeavers(const Trace& trace, const std::vector<Index>& holders, std::vector<Time>& own)
        : m_trace(trace), m_holders(holders), m_own(own), m_stagedEarlier(holders.size())
    {
        for (std::size_t i = 0; i < holders.size(); ++i)
            m_lengths[kindOf(trace, callAt(i))].add(own[i]);
    }

    void returnTheirTime()
    {
        for (std::size_t i = 0; i < m_holders.size(); ++i) {
            if (!letsGoEarly(m_trace, callAt(i)))
                continue;
            auto stretches = stretchesOf(i);
            if (isStagedUpload(m_trace, callAt(i)))
                keepTheStaging(stretches, i);
            for (const auto& [spare, follower, followersOwn] : stretches) {
                m_own[follower] = std::max(followersOwn, m_own[follower] - spare);
                m_own[i] += spare;
            }
        }
    }

private:
    struct Stretch {
        Time spare;
        std::size_t follower;
        Time followersOwn;
    };

    const Call& callAt(std::size_t i) const { return m_trace.calls[m_holders[i]]; }
    double bytesAt(std::size_t i) const
    {
        return static_cast<double>(m_trace.workOf(m_trace.commandOf(callAt(i))).bytes);
    }

    /// What the follower needed of a stretch that ended within the leaver's call.
    double usualIn(Time length, std::size_t follower, std::size_t leaver)
    {
        if (m_stagedEarlier[follower])
            return 0;
        if (letsGoEarly(m_trace, callAt(follower)) && callAt(follower).function == callAt(leaver).function)
            return static_cast<double>(length) * bytesAt(follower) / (bytesAt(follower) + bytesAt(leaver));
        return 1e9 * *m_lengths[kindOf(m_trace, callAt(follower))].quantile(0.25);
    }

    std::vector<Stretch> stretchesOf(std::size_t i)
    {
        std::vector<Stretch> stretches;
        for (auto k = i; k-- > 0 && callAt(k).end > callAt(i).start;) {
            const Time length = callAt(k).end - std::max<Time>(callAt(i).start, k > 0 ? callAt(k - 1).end : 0);
            const Time its = std::min(m_own[k], static_cast<Time>(usualIn(length, k, i)));
            if (length > its)
                stretches.push_back({length - its, k, its});
        }
        return stretches;
    }

    /// Then its last stretch may be that one's staging, which kept it from returning.
    bool endsWithinAnotherUpload(std::size_t i) const
    {
        for (auto k = i + 1; k < m_holders.size() && callAt(k).end <= callAt(i).end + longestWaking; ++k)
            if (isStagedUpload(m_trace, callAt(k)) && callAt(k).start < callAt(i).end)
                return true;
        return false;
    }

    void keepTheStaging(std::vector<Stretch>& stretches, std::size_t i)
    {
        // A longer one is the follower's own wait for the device.
        std::erase_if(stretches, [&](const Stretch& one) {
            return static_cast<double>(one.spare - longestWaking) * slowestStaging > bytesAt(i);
        });
        if (stretches.empty())
            return;
        const auto longest = std::ranges::max(stretches, {}, &Stretch::spare);
        m_stagedEarlier[i] = longest.spare > (endsWithinAnotherUpload(i) ? m_own[i] / 4 : m_own[i]);
        stretches.assign(m_stagedEarlier[i], longest);
    }

    const Trace& m_trace;
    const std::vector<Index>& m_holders;
    std::vector<Time>& m_own;
    std::vector<bool> m_stagedEarlier; ///< by holder: than in its last stretch
    std::map<std::pair<Index, Index>, Distribution> m_lengths;
};

/// A wait cannot return while another thread holds the driver, so its length may say nothing of its commands.
void addWaitsOfPassers(Trace& trace, const std::vector<Index>& contenders, const std::vector<Index>& holders)
{
    auto later = holders.end();
    Time firstAsked = never; // of those that end later
    for (auto i = contenders.size(); i-- > 0;) {
        const auto& call = trace.calls[contenders[i]];
        if (later != holders.begin() && contenders[i] == later[-1]) {
            --later;
            firstAsked = std::min<Time>(firstAsked, call.start);
            continue;
        }
        trace.turnWaits[contenders[i]] =
            static_cast<float>(firstAsked < call.end - wakingTime ? call.span().length()
                               : later != holders.begin()         ? heldUpBy(trace.calls[later[-1]], call)
                                                                  : 0);
    }
}

} // namespace

Turn turnOf(const Trace& trace, const Call& call)
{
    const auto action = call.info().action;
    if (action == Action::Finish || action == Action::WaitForEvents)
        return Turn::Passes;
    const bool fills = (action == Action::CreateBuffer || action == Action::CreateImage) && call.memory() != none &&
                       trace.memories[call.memory()].copiesHost;
    return call.hasCommand() || fills || action == Action::ReleaseMemory ||
                   static_cast<Function>(call.function) == Function::clFlush
               ? Turn::Holds
               : Turn::None;
}

void findTurns(Trace& trace)
{
    const auto contenders = contendersOf(trace);
    for (std::size_t process = 0; process < contenders.size(); ++process) {
        auto holders = contenders[process];
        std::erase_if(holders, [&](Index call) { return turnOf(trace, trace.calls[call]) != Turn::Holds; });
        if (!showsTurns(trace, holders))
            continue;
        trace.processes[process].takesTurns = true;
        trace.turnWaits.resize(trace.calls.size());
        addWaitsOfPassers(trace, contenders[process], holders);
        std::vector<Time> own;
        for (std::size_t i = 0; i < holders.size(); ++i)
            own.push_back(trace.calls[holders[i]].span().length() -
                          (i > 0 ? heldUpBy(trace.calls[holders[i - 1]], trace.calls[holders[i]]) : 0));
        EarlyLeavers(trace, holders, own).returnTheirTime();
        for (std::size_t i = 0; i < holders.size(); ++i) {
            const auto& call = trace.calls[holders[i]];
            Time wait = call.span().length() - own[i];
            if (call.hasCommand() && trace.commandOf(call).timed == Timed::ByEvent && !letsGoEarly(trace, call))
                wait = std::clamp<Time>(trace.commandOf(call).start - call.start, 0, wait);
            trace.turnWaits[holders[i]] = static_cast<float>(wait);
        }
    }
}

std::vector<double> handoverChancesOf(const Trace& trace)
{
    // Before any race is seen, each side has won one.
    std::vector<double> lost(std::size(functions), 1), races(std::size(functions), 2);
    for (auto holders : contendersOf(trace)) {
        std::erase_if(holders, [&](Index call) { return turnOf(trace, trace.calls[call]) != Turn::Holds; });
        std::vector<Time> nextStarts(trace.threads.size(), never);
        Time firstAsked = never;
        for (auto i = holders.size(); i-- > 0;) {
            const auto& call = trace.calls[holders[i]];
            auto& next = nextStarts[static_cast<std::size_t>(call.thread)];
            if (firstAsked < call.end && next < call.end + wakingTime) {
                ++races[call.function];
                lost[call.function] += trace.calls[holders[i + 1]].thread != call.thread;
            }
            firstAsked = std::min(firstAsked, next = call.start);
        }
    }
    std::ranges::transform(lost, races, lost.begin(), std::divides());
    return lost;
}

} // namespace clscope::trace
