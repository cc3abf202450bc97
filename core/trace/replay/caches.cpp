#include "trace/replay/caches.h"

#include "trace/read/distribution.h"
#include "trace/replay/changes.h"

#include <bit>

namespace clscope::trace {
namespace {

/// As large as the cache of one core comes.
constexpr double coresCache = 2 * MiB;

/// What each thread has copied since its last allocation, and since its last release.
class Sweeps {
public:
    explicit Sweeps(const Trace& trace) : m_trace(trace), m_threads(trace.threads.size()) {}

    void add(const Call& copy)
    {
        for (auto& swept : m_threads[static_cast<std::size_t>(copy.thread)])
            swept += m_trace.workOf(m_trace.commandOf(copy)).bytes;
    }

    /// The share of the cache that those bytes have replaced, each at a random place. The call warms it again.
    float coldnessAt(const CacheUse& use)
    {
        auto& swept = m_threads[static_cast<std::size_t>(m_trace.calls[use.call].thread)];
        const auto bytes = static_cast<double>(std::exchange(swept[static_cast<std::size_t>(use.kind)], 0));
        return static_cast<float>(1 - std::exp(-bytes / coresCache));
    }

private:
    const Trace& m_trace;
    std::vector<std::array<Bytes, 2>> m_threads;
};

/// What the curves have allocated.
bool isPlainBuffer(const Memory& one)
{
    return one.bytes > 0 && !one.onHost && !one.image && !one.byAddress;
}

bool wasHashedWhole(const Trace& trace, const Command& command)
{
    return command.moves && trace.moves[command.data].hashes.whole;
}

/// The calls that took a page from the card, or gave one back.
std::vector<CacheUse> pageCallsOf(const Trace& trace, const std::vector<LaunchCosts>& costs)
{
    std::map<std::pair<Index, CacheUse::Kind>, double> calls;
    for (const auto& memory : trace.memories) {
        if (!isPlainBuffer(memory) || memory.firstUse == none || !trace.calls[memory.firstUse].hasCommand())
            continue;
        const auto& first = trace.commandOf(trace.calls[memory.firstUse]);
        const auto& allocation = costs[trace.deviceIndexOf(first)].allocation;
        const auto seconds = allocation && !trace.deviceOf(first).sharesHostMemory
                                 ? allocation(std::bit_ceil(std::max(memory.bytes, cardsPage)))
                                 : std::nullopt;
        if (!seconds)
            continue;
        const double warm = 1e9 * *seconds;
        if (!isStaged(trace, first) && !memory.copiesHost) {
            if (tookAPage(trace.calls[memory.firstUse], *seconds))
                calls[{memory.firstUse, CacheUse::Kind::Allocation}] += warm;
        } else if (2 * memory.bytes > cardsPage) { // its allocation cannot be told from its copying
            calls[{memory.firstUse, CacheUse::Kind::Allocation}] = INFINITY;
        }
        if (memory.released != none && tookAPage(trace.calls[memory.released], *seconds))
            calls[{memory.released, CacheUse::Kind::Release}] = warm;
    }
    return mapped(calls, [](const auto& one) {
        return CacheUse{one.first.first, one.first.second, static_cast<float>(one.second)};
    });
}

/// A call may be slow for other reasons, as in the first rounds of a loop. So a sweep is blamed only for what is usual.
void addLosses(const Trace& trace, std::vector<CacheUse>& uses)
{
    const auto likeOf = [&](const CacheUse& use) {
        return std::pair(Index{trace.calls[use.call].site}, std::lround(20 * use.coldness));
    };
    Sweeps sweeps(trace);
    std::map<std::pair<Index, long>, Distribution> lengths;
    for (auto& use : uses)
        if (use.kind == CacheUse::Kind::Copy) {
            sweeps.add(trace.calls[use.call]);
        } else {
            use.coldness = sweeps.coldnessAt(use);
            lengths[likeOf(use)].add(trace.admittedSpanOf(trace.calls[use.call]).length());
        }
    for (auto& use : uses)
        if (use.kind != CacheUse::Kind::Copy)
            use.lost = std::max(0.0F, static_cast<float>(1e9 * *lengths[likeOf(use)].quantile(0.5)) - use.warm);
}

} // namespace

std::vector<CacheUse> cacheUsesOf(const Trace& trace, const std::vector<LaunchCosts>& costs)
{
    auto uses = pageCallsOf(trace, costs);
    const auto sufferers = uses.size();
    if (sufferers == 0)
        return {};
    for (const auto& command : trace.commands)
        if (trace.workOf(command).crossesTheLink() && (isStaged(trace, command) || wasHashedWhole(trace, command)))
            uses.push_back({command.call, CacheUse::Kind::Copy});
    if (uses.size() == sufferers)
        return {};
    std::ranges::stable_sort(uses, {}, &CacheUse::call);
    addLosses(trace, uses);
    return uses;
}

Warming::Warming(const Trace& trace, const std::vector<CacheUse>& uses, const Span& untraced,
                 const Alterations& alterations)
{
    Sweeps sweeps(trace);
    for (const auto& use : uses) {
        const auto& call = trace.calls[use.call];
        const auto* change = alterations.of(use.call);
        if (change && change->removes)
            continue;
        const bool onlyEnqueues = change && change->onlyEnqueues;
        if (use.kind == CacheUse::Kind::Copy) {
            const bool isTraced = call.start < untraced.from || call.start >= untraced.to;
            if ((isStaged(trace, trace.commandOf(call)) && !onlyEnqueues) ||
                (isTraced && wasHashedWhole(trace, trace.commandOf(call))))
                sweeps.add(call);
        } else if (const auto coldness = onlyEnqueues ? 1 : sweeps.coldnessAt(use); coldness < use.coldness) {
            m_warmed.push_back({&use, 1 - coldness / use.coldness});
        }
    }
}

double Warming::warmed(Index call, double length) const
{
    const auto found = std::ranges::lower_bound(m_warmed, call, {}, [](const Warmed& one) { return one.use->call; });
    if (found == m_warmed.end() || found->use->call != call)
        return length;
    return length - found->share * std::clamp<double>(length - found->use->warm, 0, found->use->lost);
}

} // namespace clscope::trace
