// Loops in which the host may work out from each result how to go on, as a solver does. Nothing can overlap there, but
// a renderer that sends a new camera for each frame makes the same calls.
#include "trace/flow/parts.h"
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

/// Parameters are this many times smaller than the data that they are worked out from, unless they are few anyway.
constexpr Bytes leastReduction = 16;

/// What a thread has moved since its last launch.
struct BetweenLaunches {
    Bytes downloaded = 0;
    Bytes news = 0; ///< of the uploads after that, which did not send what their line sent last
    Index upload = none;
};

/// Small uploads of new data between a download and the next launch, where nothing larger is new.
std::vector<Index> steeringUploadsIn(const Facts& facts)
{
    const auto& trace = facts.trace;
    std::vector<Index> uploads;
    std::vector<BetweenLaunches> threads(trace.threads.size());
    std::map<Index, Word> lastSent; // by site
    for (const auto& call : facts.calls()) {
        const auto index = trace.indexOf(call);
        auto& moved = threads[static_cast<std::size_t>(call.thread)];
        const auto send = [&](Bytes size, Word data) {
            const bool isNew = std::exchange(lastSent[call.site], data) != data || data == 0;
            if (isNew && moved.downloaded > 0 && !facts.flow.needlessAt(index))
                moved = {moved.downloaded, moved.news + size, index};
        };
        if (const auto* made = copiedFromHostBy(trace, call))
            send(made->bytes, made->hashes.sampled);
        if (!call.hasCommand())
            continue;
        if (const auto& work = facts.workAt(index); work.kind == WorkKind::Kernel) {
            if (moved.upload != none && moved.news <= std::max(fewBytes, moved.downloaded / leastReduction))
                uploads.push_back(moved.upload);
            moved = {};
        } else if (work.crossesTheLink() && work.direction == Direction::Download) {
            moved.downloaded += work.mapsToWrite ? 0 : work.bytes;
        } else if (work.crossesTheLink()) {
            send(work.bytes, facts.commandAt(index).moves ? facts.moveAt(index).hashes.sampled : 0);
        }
    }
    return uploads;
}

} // namespace

void allowForSteering(Facts& facts, Habit& habit)
{
    if (!facts.steeringUploads)
        facts.steeringUploads = steeringUploadsIn(facts);
    const auto [first, last] = std::ranges::minmax(habit.edit.marks());
    const auto thread = facts.trace.calls[habit.all.call].thread;
    const auto among =
        std::ranges::count_if(*facts.steeringUploads, [&, from = first.first, to = last.first](Index call) {
            return call >= from && call <= to && facts.trace.calls[call].thread == thread;
        });
    if (2 * static_cast<std::uint64_t>(among) < habit.all.count)
        return;
    habit.warn(Caveat::MayBeSteered);
    habit.dependsOnSource = true;
    habit.edit.makeNoSurerThan(Likelihood::Doubtful);
}

} // namespace clscope::trace
