#include "trace/flow/suspects.h"

namespace clscope::trace {
namespace {

bool isBorneOut(const Suspects& all, const Suspects::One& suspect, Index site, const std::vector<Fate>& fates)
{
    using enum Needless::Why;
    const auto why = suspect.needless.why;
    const auto memory = suspect.needless.memory;
    if (why == NeverRead)
        return !all.partlyRead.contains(suspect.needless.call);
    if (fates[memory].changesUnseen || (suspect.source != none && fates[suspect.source].changesUnseen))
        return false;
    // A buffer that only lends its pinned memory is unmapped with whatever last passed through it.
    if (suspect.source != none && fates[memory].lastRead < suspect.needless.call)
        return false;
    if (all.restoring.contains({site, memory}))
        return false;
    // Where edits are rare, the next whole hash finds each, and that upload stands for it.
    if (const auto seen = all.comparisons.find(site);
        seen != all.comparisons.end() && seen->second.misled &&
        (why != AlreadyThere || !(suspect.followsWhole || seen->second.areMostlyEqual())))
        return false;
    return why != InAnotherBuffer ||
           (fates[suspect.source].isNeverWritten && !all.copied.contains({site, suspect.data}));
}

void tellMapsThatOnlyRead(const Trace& trace, std::vector<Needless>& needless)
{
    using enum Needless::Why;
    const auto siteOf = [&](Index call) { return Index{trace.calls[call].site}; };
    std::set<Index> repeating; // a line that brought the data itself may well fill the mapping with it each time
    for (const auto& one : needless)
        if (one.why == AlreadyThere && siteOf(one.origin) == siteOf(one.call) &&
            !std::ranges::binary_search(needless, one.origin, {}, &Needless::call))
            repeating.insert(siteOf(one.call));
    for (auto& one : needless) {
        if (trace.calls[one.call].info().action != Action::Unmap)
            continue;
        const auto map = trace.moves[trace.commandOf(trace.calls[one.call]).data].map;
        const auto& work = trace.workOf(trace.commandOf(trace.calls[map]));
        if (work.crossesTheLink() && !work.mapsToWrite &&
            (one.origin == map || (one.why == AlreadyThere && !repeating.contains(siteOf(one.call)))))
            one.why = OnlyRead;
    }
}

} // namespace

std::vector<Needless> needlessAmong(Suspects suspects, const Trace& trace, const std::vector<Fate>& fates)
{
    using enum Needless::Why;
    for (const auto& [one, followsWhole, source, data] : suspects.found)
        if (const Index site = trace.calls[one.call].site;
            one.why == InAnotherBuffer && (!fates[one.memory].isNeverWritten ||
                                           (!fates[source].isNeverWritten && trace.calls[one.origin].site == site)))
            suspects.copied.emplace(site, data);
    auto needless = mapped(suspects.neverSeen, [](Index call) { return Needless{NeverSeen, true, call, none}; });
    std::set<Index> standIns; // they must get their data, even if nothing reads it today
    for (const auto& suspect : suspects.found) {
        const Index site = trace.calls[suspect.needless.call].site;
        if (!isBorneOut(suspects, suspect, site, fates))
            continue;
        const auto hasSite = [&](const auto& pairs) {
            const auto first = pairs.lower_bound({site, 0});
            return first != pairs.end() && first->first == site;
        };
        auto& one = needless.emplace_back(suspect.needless);
        one.besideEdits = suspects.edited.contains({site, suspect.data});
        one.besideRestores = hasSite(suspects.restoring) || (one.why == InAnotherBuffer && hasSite(suspects.copied));
        if (one.why == InAnotherBuffer)
            standIns.insert(suspect.source);
    }
    std::erase_if(needless, [&](const Needless& one) { return one.why == NeverRead && standIns.contains(one.memory); });
    std::ranges::stable_sort(needless, {}, &Needless::call);
    const auto callAndWhy = [](const Needless& one) { return std::pair(one.call, one.why); };
    needless.erase(std::ranges::unique(needless, {}, callAndWhy).begin(), needless.end()); // each part was found
    tellMapsThatOnlyRead(trace, needless);
    return needless;
}

} // namespace clscope::trace
