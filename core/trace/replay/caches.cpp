#include "trace/replay/caches.h"

#include "trace/replay/changes.h"

#include <bit>

namespace clscope::trace {
namespace {

/// As large as the cache of one core comes.
constexpr double coresCache = 2 * MiB;

/// The share of the cache that so many bytes replace, each at a random place.
double coldnessAfter(Bytes swept)
{
    return 1 - std::exp(-static_cast<double>(swept) / coresCache);
}

/// What the curves have allocated.
bool isPlainBuffer(const Memory& one)
{
    return one.bytes > 0 && !one.onHost && !one.image && !one.byAddress;
}

bool wasHashedWhole(const Trace& trace, const Command& command)
{
    return command.moves && trace.moves[command.data].hashes.whole;
}

} // namespace

std::vector<CacheUse> cacheUsesOf(const Trace& trace, const std::vector<LaunchCosts>& costs)
{
    std::map<std::pair<Index, CacheUse::Kind>, double> sufferers;
    for (const auto& memory : trace.memories) {
        if (!isPlainBuffer(memory) || memory.firstUse == none || !trace.calls[memory.firstUse].hasCommand())
            continue;
        const auto& first = trace.commandOf(trace.calls[memory.firstUse]);
        const auto& allocation = costs[trace.deviceIndexOf(first)].allocation;
        // Any small buffer may be the one that needs a new page.
        const auto warm = allocation && !trace.deviceOf(first).sharesHostMemory
                              ? allocation(std::bit_ceil(std::max(memory.bytes, cardsPage)))
                              : std::nullopt;
        if (!warm)
            continue;
        // A staged transfer's allocation cannot be told from its copying.
        sufferers[{memory.firstUse, CacheUse::Kind::Allocation}] +=
            isStaged(trace, first) || memory.copiesHost ? INFINITY : 1e9 * *warm;
        if (memory.released != none)
            sufferers[{memory.released, CacheUse::Kind::Release}] = 1e9 * *warm;
    }
    std::vector<CacheUse> uses;
    for (const auto& [key, warm] : sufferers)
        uses.push_back({key.first, key.second, static_cast<float>(warm)});
    if (uses.empty())
        return {};
    for (const auto& command : trace.commands)
        if (trace.workOf(command).crossesTheLink() && (isStaged(trace, command) || wasHashedWhole(trace, command)))
            uses.push_back({command.call, CacheUse::Kind::Copy});
    if (uses.size() == sufferers.size())
        return {};
    std::ranges::stable_sort(uses, {}, &CacheUse::call);
    return uses;
}

Warming::Warming(const Trace& trace, const std::vector<CacheUse>& uses, const Span& untraced,
                 const Alterations& alterations)
{
    struct Swept {
        Bytes asTraced = 0;
        Bytes now = 0;
    };
    std::vector<std::array<Swept, 2>> threads(trace.threads.size()); // since the last allocation, and the last release
    for (const auto& use : uses) {
        const auto& call = trace.calls[use.call];
        auto& since = threads[static_cast<std::size_t>(call.thread)];
        if (use.kind != CacheUse::Kind::Copy) {
            if (const auto [asTraced, now] = std::exchange(since[static_cast<std::size_t>(use.kind)], {});
                now < asTraced)
                m_warmed.push_back(
                    {use.call, use.warm, static_cast<float>(coldnessAfter(now) / coldnessAfter(asTraced))});
            continue;
        }
        const auto& command = trace.commandOf(call);
        const auto* change = alterations.of(use.call);
        const bool isTraced = call.start < untraced.from || call.start >= untraced.to;
        const bool stillSweeps =
            !(change && change->removes) && ((isStaged(trace, command) && !(change && change->onlyEnqueues)) ||
                                             (isTraced && wasHashedWhole(trace, command)));
        for (auto& swept : since) {
            swept.asTraced += trace.workOf(command).bytes;
            swept.now += stillSweeps ? trace.workOf(command).bytes : 0;
        }
    }
}

double Warming::warmed(Index call, double length) const
{
    const auto found = std::ranges::lower_bound(m_warmed, call, {}, &Warmed::call);
    return found == m_warmed.end() || found->call != call || length <= found->warm
               ? length
               : found->warm + (length - found->warm) * found->share;
}

} // namespace clscope::trace
