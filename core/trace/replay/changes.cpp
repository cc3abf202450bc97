#include "trace/replay/changes.h"

#include "trace/read/large_lists.h"

namespace clscope::trace {
namespace {

Alteration resolved(const Change& change, Scenario::Outlook outlook)
{
    using enum Scenario::Outlook;
    if (change.likelihood == Likelihood::Unlikely ? outlook != Most
                                                  : change.likelihood == Likelihood::Doubtful && outlook == Least)
        return {};
    const auto cost = [&](const Amount& one) {
        return outlook == Least ? one.high : outlook == Most ? one.low : one.seconds;
    };
    const auto gain = [&](const Amount& one) {
        return outlook == Least ? one.low : outlook == Most ? one.high : one.seconds;
    };
    const double command = change.commandTakes ? 1e9 * cost(*change.commandTakes) : INFINITY;
    return {.removes = change.removes,
            .keepsWait = change.keepsWait,
            .dropsGap = change.dropsGap,
            .onlyEnqueues = change.onlyEnqueues,
            .followsAtOnce = change.followsAtOnce,
            .keepsOrder = change.keepsOrder,
            .lane = change.lane,
            .callAtMost = change.callTakes ? 1e9 * cost(*change.callTakes) : INFINITY,
            .commandAtMost = command,
            .commandAtLeast = change.grows ? command : 0,
            .commandScale = cost(change.commandScale),
            .commandLess = 1e9 * gain(change.commandLess),
            .hostMore = 1e9 * cost(change.hostMore),
            .hostLess = 1e9 * gain(change.hostLess),
            .inDriver = 1e9 * change.inDriver,
            .gapScale = change.gapScale,
            .hiddenShare = gain(change.hiddenShare),
            .setUpKept = change.onlyEnqueues ? 0 : 1 - change.setUpSpared};
}

Alteration both(const Alteration& a, const Alteration& b)
{
    return {.removes = a.removes || b.removes,
            .keepsWait = a.keepsWait || b.keepsWait,
            .dropsGap = a.dropsGap || b.dropsGap,
            .onlyEnqueues = a.onlyEnqueues || b.onlyEnqueues,
            .followsAtOnce = a.followsAtOnce || b.followsAtOnce,
            .keepsOrder = a.keepsOrder || b.keepsOrder,
            .lane = std::max(a.lane, b.lane),
            .callAtMost = std::min(a.callAtMost, b.callAtMost),
            .commandAtMost = std::min(a.commandAtMost, b.commandAtMost),
            .commandAtLeast = std::max(a.commandAtLeast, b.commandAtLeast),
            .commandScale = a.commandScale * b.commandScale,
            .commandLess = std::max(a.commandLess, b.commandLess),
            .hostMore = std::max(a.hostMore, b.hostMore),
            .hostLess = std::max(a.hostLess, b.hostLess),
            .inDriver = std::max(a.inDriver, b.inDriver),
            .gapScale = a.gapScale * b.gapScale,
            .hiddenShare = std::max(a.hiddenShare, b.hiddenShare),
            .setUpKept = std::max(0.0, a.setUpKept + b.setUpKept - 1)};
}

} // namespace

Alterations::Alterations(std::size_t calls, const std::vector<const Edit*>& edits, Scenario::Outlook outlook)
    : m_byCall(largeList<Index>(edits.empty() ? 0 : calls))
{
    std::map<std::pair<Index, Index>, Index> combined;
    for (const auto* edit : edits) {
        const auto first = static_cast<Index>(m_all.size());
        for (const auto& change : edit->changes())
            m_all.push_back(resolved(change, outlook));
        for (const auto& [call, change] : edit->marks()) {
            auto& own = m_byCall[call];
            if (own == 0) {
                own = first + change;
                continue;
            }
            const auto [entry, isNew] = combined.try_emplace({own, first + change}, static_cast<Index>(m_all.size()));
            if (isNew)
                m_all.push_back(both(m_all[own], m_all[first + change]));
            own = entry->second;
        }
    }
}

bool Alterations::usesLanes() const
{
    return std::ranges::any_of(m_all, &Alteration::lane);
}

} // namespace clscope::trace
