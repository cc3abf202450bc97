// A download whose bytes go back to the same device unchanged.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

constexpr double fastestReading = 50e9; ///< bytes a second, of one core

/// Whether the host then works for long enough to read the data, as where a library has no kernel for one step. That is
/// before the next kernel or download; or before the upload, if no kernel comes first.
bool seemsToBeRead(const Facts& facts, Index download, Index upload)
{
    const auto& trace = facts.trace;
    const double needed = static_cast<double>(facts.workAt(download).bytes) / fastestReading;
    double work = 0;
    bool isLatest = true;
    for (Index last = download, index = download + 1; index <= std::min(upload, download + mostCallsAfterADownload);
         ++index) {
        const auto& call = trace.calls[index];
        if (call.thread != trace.calls[download].thread)
            continue;
        work += facts.workBetween(last, index);
        if (work >= needed && (isLatest || index == upload))
            return true;
        if (call.hasCommand() && facts.workAt(index).kind == WorkKind::Kernel)
            break;
        isLatest &= !call.hasCommand() || facts.workAt(index).direction != Direction::Download;
        last = index;
    }
    return false;
}

struct Origins {
    std::vector<std::pair<Index, bool>> downloads; ///< each with whether its wait stays
    std::size_t read = 0;
    bool canBeSwapped = true; ///< each with the memory that its data goes to
};

/// Those whose data an upload sends that must stay. Their address alone may have become another array's.
std::set<Index> downloadsThatFeedOthers(const Facts& facts)
{
    std::set<Index> downloads;
    for (const auto& [upload, download] : facts.flow.feedback) {
        const auto& call = facts.trace.calls[upload];
        const auto& sent = call.hasCommand() ? facts.moveAt(upload).hashes : facts.trace.memories[call.memory()].hashes;
        if (!facts.flow.needlessAt(upload) && !sent.differFrom(facts.moveAt(download).hashes))
            downloads.insert(download);
    }
    return downloads;
}

/// The host may look at the data in between, and then the download stays.
void dropDownloads(Habit& habit, const Origins& origins, const std::set<Index>& needed)
{
    habit.hostReads = 2 * origins.read > origins.downloads.size();
    for (const auto& [call, keepsWait] : origins.downloads)
        if (needed.contains(call))
            ++habit.downloadsThatStay;
        else
            habit.edit.apply(Change{.removes = true,
                                    .keepsWait = keepsWait,
                                    .likelihood = habit.hostReads ? Likelihood::Unlikely : Likelihood::Doubtful},
                             call);
}

/// The range is enough for a rectangle or an image too, for their hashes match only at the same place in it.
bool goesBackInPlace(const Facts& facts, const Needless& upload)
{
    return facts.trace.calls[upload.call].hasCommand() &&
           facts.moveAt(upload.call).target == facts.moveAt(upload.origin).source;
}

/// The map and the unmap both stay, but the unmap no longer moves anything.
Habits mapsThatUpload(const Facts& facts)
{
    std::map<Index, Habit> places;
    for (const auto& one : facts.flow.needless) {
        if (one.why != Needless::Why::OnlyRead || !facts.covers(one.call))
            continue;
        const auto& command = facts.commandAt(one.call);
        auto& habit = places[facts.trace.calls[one.call].site];
        habit.relatedCall = facts.trace.moves[command.data].map;
        habit.relatedCount += one.compared;
        const double moving = inSeconds(command.span().length());
        habit.all.add(one.call, moving, facts.workAt(one.call).bytes);
        habit.edit.apply(Change{.onlyEnqueues = !facts.deviceAt(one.call).sharesHostMemory, .commandLess = {moving}},
                         one.call);
    }
    return provenAmong(places, Pattern::MapThatUploads);
}

} // namespace

Habits roundTrip(Facts& facts)
{
    std::map<Index, Habit> places;
    std::map<Index, Origins> origins;
    for (const auto& one : facts.flow.needless) {
        if (one.why != Needless::Why::CameFromThere || !facts.covers(one.call))
            continue;
        const Index site = facts.trace.calls[one.call].site;
        auto& habit = places[site];
        habit.relatedCall = one.origin;
        habit.relatedCount += one.compared;
        habit.warn(Caveat::BesideRestores, one.besideRestores);
        const bool isInPlace = goesBackInPlace(facts, one);
        facts.leaveOut(habit, one.call);
        habit.warn(Caveat::PartlyInPlace, isInPlace);
        habit.pattern = std::max(habit.pattern, isInPlace ? Pattern::RoundTrip : Pattern::CopyThroughHost);
        const auto& memory = facts.trace.memories[one.memory];
        const auto arrival = facts.trace.calls[one.call].hasCommand() ? one.call : memory.firstUse;
        const bool leavesOrder = arrival != none && !facts.keepsInOrder(one.origin, arrival);
        habit.leavesOrder |= leavesOrder;
        habit.relatedWaitsThatStay += facts.flow.isNeededWait[one.origin];
        habit.warn(Caveat::EqualByChance, facts.flow.downloadBehind(one.call) != one.origin);
        auto& [downloads, read, canBeSwapped] = origins[site];
        const auto& source = facts.moveAt(one.origin).source;
        canBeSwapped &= facts.isWhole(source) && source.size == memory.bytes;
        downloads.emplace_back(one.origin, leavesOrder || facts.flow.isNeededWait[one.origin]);
        read += seemsToBeRead(facts, one.origin, one.call);
        habit.warn(Caveat::SourceIsReleased, facts.trace.memories[source.memory].released < one.call);
    }
    const auto needed = places.empty() ? std::set<Index>() : downloadsThatFeedOthers(facts);
    for (auto& [site, habit] : places) {
        if (habit.pattern == Pattern::RoundTrip) // all of it is
            habit.caveats.erase(Caveat::PartlyInPlace);
        // In memory that the host shares, a copy takes as long as the upload, and only a swap saves that.
        if (habit.pattern == Pattern::CopyThroughHost && facts.deviceAt(habit.relatedCall).sharesHostMemory) {
            habit.edit.makeNoSurerThan(origins[site].canBeSwapped ? Likelihood::Doubtful : Likelihood::Unlikely);
            habit.warn(origins[site].canBeSwapped ? Caveat::CopyIsNoQuicker : Caveat::CopyCannotGo);
        }
        dropDownloads(habit, origins[site], needed);
    }
    auto habits = provenAmong(places);
    std::ranges::move(mapsThatUpload(facts), std::back_inserter(habits));
    return habits;
}

} // namespace clscope::trace
