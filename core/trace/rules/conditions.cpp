// What else the calls of a habit do for the program, which its fix must keep.
#include "trace/rules/whereabouts.h"
#include "trace/rules/wording.h"

namespace clscope::trace {
namespace {

std::string waitsThatStay(const Facts& facts, const Habit& habit)
{
    if (habit.waitsThatStay == 0)
        return {};
    const auto waits = many(habit.waitsThatStay, "wait");
    if (isOfWaits(habit.pattern))
        return formatted(
            " Still wait there whenever that brings the host data or a command's outcome, lets it reuse the memory of "
            "a transfer or a kernel, or bounds the queue; and before freeing SVM, setting a user event, or work that "
            "depends on it on another queue. In this run, {} did, and other input may need more.{}",
            waits, callersThatStay(facts.trace, habit));
    return formatted(" The call also serves as {} for earlier commands, so {}.", waits,
                     isOfPieces(habit.pattern) ? "call clFinish before you gather the pieces"
                     : habit.pattern != Pattern::ScalarReads
                         ? "leave a clFinish in its place"
                         : "leave a clFinish in its place wherever a transfer that does not block may be under way, or "
                           "the host or another queue otherwise relies on those commands' end. A wait in every place "
                           "would save next to nothing");
}

std::string severalAtOnce(const Habit& habit)
{
    const auto count = countText(habit.mostAtOnce);
    if (habit.mostAtOnce < 2)
        return {};
    switch (habit.pattern) {
    case Pattern::RepeatedBuild:
        return formatted(" The line builds {} different sources or sets of options, so keep a program for each.",
                         count);
    case Pattern::KernelChurn:
        return formatted(" The line makes {} different kernels, so keep each by its program and name.", count);
    case Pattern::AdjacentPieces:
        return formatted(" They form up to {} stretches at a time, and each needs its own block and command.", count);
    case Pattern::RepeatedUpload:
        return formatted(" The line fills {} places. Each needs every change of its data, so keep a flag for each.",
                         count);
    case Pattern::RepeatInNewBuffer:
        return formatted(" At least {} different contents take turns there, so keep one for each. Bytes that the host "
                         "never sets can make equal ones differ.",
                         count);
    default: return formatted(" Up to {} are in use at once, so keep at least that many.", count);
    }
}

bool hasUnevenBuffers(const Facts& facts, const Habit& habit)
{
    return habit.all.sizesDiffer() && isOfChurnedBuffers(habit.pattern) &&
           facts.trace.calls[habit.all.call].info().action != Action::CreateImage;
}

std::string sizesToKeep(const Facts& facts, const Habit& habit)
{
    if (!habit.all.sizesDiffer() || !isOfChurnedBuffers(habit.pattern))
        return {};
    if (!hasUnevenBuffers(facts, habit))
        return " Do that for each of their sizes.";
    return formatted(" {} Code that asks a buffer for its size must then be told the size that is in use.",
                     habit.mostAtOnce > 1 && habit.all.sizesAreFarApart()
                         ? "Round their sizes up to a few, and keep a pool for each."
                         : "Make them at the largest size.");
}

/// Where its commands are not all on one in-order queue.
CaveatWords orderToKeep(Pattern pattern)
{
    switch (pattern) {
    case Pattern::RoundTrip:
        return {"The two transfers are not on the same in-order queue. Let the commands that make the data end before "
                "any that uses it starts.",
                "where the download goes, call clFinish on its queue"};
    case Pattern::CopyThroughHost:
        return {"The two transfers are not on the same in-order queue. Start the copy after the data is made, and let "
                "it end before any command uses either buffer.",
                "before the copy, call clFinish on the download's queue; after it, on its own"};
    case Pattern::RepeatInNewBuffer:
        return {"Let the first upload end before any other command uses the buffer.", "let this upload block"};
    default:
        return {"The snippet needs in-order queues, and this program's is out of order: change that first.",
                "only on in-order queues"};
    }
}

/// Whether no one in-order queue keeps each buffer's last command ahead of the next one's first.
bool mayBeReusedEarly(const Facts& facts, const std::vector<const Memory*>& kept)
{
    return std::ranges::any_of(
        kept, [&](const Memory* one) { return !facts.keepsInOrder(one->lastUse, kept.front()->firstUse); });
}

std::string keptBuffers(const Trace& trace, const Habit& habit)
{
    const auto& kept = habit.kept;
    const auto anyHas = [&](bool Memory::* trait) { return std::ranges::any_of(kept, trait); };
    std::string text;
    if (habit.pattern == Pattern::FilledBufferChurn && anyHas(&Memory::refusesWrites))
        text += " A write needs a buffer without CL_MEM_HOST_NO_ACCESS and CL_MEM_HOST_READ_ONLY.";
    if (std::ranges::adjacent_find(kept, std::not_equal_to(), &Memory::context) != kept.end())
        text += " They belong to several contexts, and each needs its own.";
    if (anyHas(&Memory::needsNoCommand) || anyHas(&Memory::onHost))
        text += " The host, too, must not refill one before its last command has ended.";
    if (habit.pattern != Pattern::RepeatInNewBuffer && anyHas(&Memory::wasRetained))
        text += " They are also retained, so count their references: one is free only at its last release.";
    if (anyHas(&Memory::callsBack))
        text += " Their destructor callbacks would no longer run, so do that work after each one's last command.";
    if (!kept.empty() && std::ranges::all_of(trace.devices, &TracedDevice::isCpu))
        text +=
            " On a CPU, where buffers lie can change a kernel's speed by more than this saves, so compare afterwards.";
    return text;
}

std::string endsOfSeries(const Habit& habit)
{
    if (habit.spansRounds)
        return " They reach from the end of one round of the loop into the next, and another launch may lie between "
               "them in its body. So launch the first round's start by itself before the loop, and the last round's "
               "end after it, each only if it runs there now. Each part keeps the arguments of its own round.";
    if (!habit.startsVary)
        return {};
    if (habit.pattern == Pattern::ScalarReads)
        return " The reads are of several places. Where the host goes through an array that no other command uses "
               "meanwhile, download it once, and upload it once if the host changes it.";
    return " Merge no pieces across another command that uses their buffer, on any queue.";
}

/// The trace has the places of one input.
const char* choiceOfPieces(const Facts& facts, const Habit& habit)
{
    const bool isOneBlock = habit.pattern == Pattern::AdjacentPieces || habit.pattern == Pattern::Rows;
    return isOneBlock && facts.workAt(habit.all.call).direction == Direction::Download &&
                   facts.workAt(habit.all.call).blocking
               ? " If one piece decides which comes next, download every place that it can lead to."
               : "";
}

std::string placesOfPieces(const Facts& facts, const Habit& habit)
{
    if (!isOfPieces(habit.pattern))
        return {};
    const bool isUpload = facts.workAt(habit.all.call).direction == Direction::Upload;
    const auto memory = facts.deviceSideAt(habit.all.call).memory;
    if (habit.pattern == Pattern::UnplacedPieces)
        return isUpload ? " Where uploads overlap, also those of other lines, the last must win." : "";
    return memory != none && findBy(facts.trace.memories, &Memory::parent, memory)
               ? " Where a piece goes through a sub-buffer, take the parent buffer, and add the sub-buffer's origin to "
                 "the offset."
               : "";
}

/// Remedies speak of plain reads and writes of buffers.
std::string routeOf(const Facts& facts, const Habit& habit)
{
    using enum Pattern;
    const auto& trace = facts.trace;
    const auto& call = trace.calls[habit.all.call];
    const bool repeats =
        contains(std::array{RepeatedUpload, RepeatInNewBuffer, RoundTrip, CopyThroughHost}, habit.pattern);
    if (habit.pattern == UnreadUpload && !call.hasCommand())
        return " This upload is CL_MEM_COPY_HOST_PTR: leave out that flag, with its pointer and any pitches, and keep "
               "the size.";
    if (habit.pattern == CopyThroughHost && call.info().action == Action::CreateBuffer)
        return " This upload is CL_MEM_COPY_HOST_PTR: make the buffer at its size, without that flag and its pointer, "
               "and then copy into it.";
    if (isOfChurnedBuffers(habit.pattern) && trace.memories[call.memory()].byAddress)
        return " These are SVM or USM allocations: keep their pointers, and free them at the end.";
    if (call.info().action == Action::CreateImage && habit.pattern != FailedCall && habit.pattern != PilingBuffers)
        return " These are images: use the matching calls, and reuse one only for the same size and format.";
    if (isOfPieces(habit.pattern) && facts.workAt(habit.all.call).route == Route::SvmMapped)
        return " These are maps of SVM, and a map covers only one allocation. Pieces in several must first become "
               "parts of one.";
    if (habit.pattern < RepeatedUpload || habit.pattern > MapThatDownloads || !call.hasCommand())
        return {};
    if (facts.workAt(habit.all.call).image)
        return std::string(repeats ? " Another origin, layer or region is another place." : "") +
               " For an image, use the matching call, such as clEnqueueCopyImage or clEnqueueWriteImage.";
    if (repeats && static_cast<Function>(call.function) == Function::clEnqueueWriteBufferRect)
        return " These are rectangles. Another origin, region or pitch is another place, and the rest of the buffer "
               "must stay as it is, so use the matching call, such as clEnqueueCopyBufferRect.";
    if (!repeats || call.info().action != Action::Unmap)
        return {};
    const auto& map = facts.workAt(trace.moves[trace.commandOf(call).data].map);
    return std::string(
               " The upload is an unmap, which can go only with its map. The saving assumes that the host's work "
               "between the two goes as well.") +
           (map.crossesTheLink() && !map.mapsToWrite
                ? " Where the host just reads, keep both, and map with CL_MAP_READ."
                : "");
}

/// Whether its remedy has a call that blocks, where the program may have had none.
bool addsAWait(Pattern pattern)
{
    using enum Pattern;
    return (pattern >= PagedTransfers && pattern <= UnplacedPieces) ||
           contains(std::array{RepeatedUpload, RepeatedDownload, RoundTrip, CopyThroughHost, UnreadUpload,
                               FilledBufferChurn, NoOverlap, NoOverlapInOrder, SingleItems},
                    pattern);
}

bool isSharedByThreads(const Facts& facts, const Habit& habit)
{
    using enum Pattern;
    const auto& trace = facts.trace;
    const auto& typical = trace.calls[habit.all.call];
    const auto processOf = [&](const Call& call) {
        return trace.threads[static_cast<std::size_t>(call.thread)].process;
    };
    const bool keepsState =
        isOfPieces(habit.pattern) ||
        contains(std::array{RepeatedBuild, UnusedBuild, RepeatedUpload, RepeatInNewBuffer, RepeatedDownload, RoundTrip,
                            CopyThroughHost, BufferChurn, FilledBufferChurn, KernelChurn},
                 habit.pattern);
    return keepsState && std::ranges::any_of(habit.edit.marks(), [&](const auto& mark) {
               const auto& call = trace.calls[mark.first];
               // Any thread may release a kernel that is kept.
               return call.thread != typical.thread && processOf(call) == processOf(typical) &&
                      call.info().action != Action::ReleaseKernel;
           });
}

/// Whether the fix keeps a buffer, and others pass the same line, as in a program's own wrapper.
bool sharesItsLine(const Facts& facts, const Habit& habit)
{
    using enum Pattern;
    const auto firsts = habit.pattern == RepeatInNewBuffer ? std::max<std::uint64_t>(1, habit.mostAtOnce) : 0;
    return (habit.pattern == RepeatInNewBuffer || isOfChurnedBuffers(habit.pattern)) &&
           facts.callsLike(facts.trace.calls[habit.all.call]) > habit.all.count + firsts;
}

/// Whether an event of a command that goes, or its wait list, orders what its queue would not.
bool ordersByEvents(const Facts& facts, const std::vector<bool>& goes)
{
    const auto& trace = facts.trace;
    const auto isCommand = [&](Index call) { return call != none && trace.calls[call].hasCommand(); };
    return std::ranges::any_of(trace.awaited, [&](const auto& awaited) {
        const auto [waiter, made] = awaited;
        const bool madeGoes = isCommand(made) && goes[made];
        if (!isCommand(waiter)) // as PyOpenCL does, a program may wait again for what has blocked
            return madeGoes && !facts.workAt(made).blocking && facts.flow.isNeededWait[waiter];
        return (madeGoes || goes[waiter]) && !(isCommand(made) && facts.keepsInOrder(made, waiter));
    });
}

/// Whether a call that goes comes between a command with a callback and the next command.
bool followsACallback(const Trace& trace, const std::vector<bool>& goes)
{
    return std::ranges::any_of(trace.calledBack, [&](Index call) {
        while (++call < trace.calls.size() && !trace.calls[call].hasCommand())
            if (goes[call])
                return true;
        return false;
    });
}

/// A driver runs callbacks on threads of its own.
bool mayBeInCallbacks(const Trace& trace, const Habit& habit)
{
    return !trace.calledBack.empty() && std::ranges::any_of(habit.edit.marks(), [&](const auto& mark) {
        const auto& thread = trace.threads[static_cast<std::size_t>(trace.calls[mark.first].thread)];
        return thread.tid != trace.processes[thread.process].pid;
    });
}

/// Whether any command of its lines has a wait list, or is in one.
bool chainsEvents(const Trace& trace, const Habit& habit)
{
    const auto isOwn = [&](Index call) {
        return call != none &&
               (trace.calls[call].site == trace.calls[habit.all.call].site ||
                (habit.relatedCall != none && trace.calls[call].site == trace.calls[habit.relatedCall].site));
    };
    return std::ranges::any_of(trace.awaited, [&](const auto& awaited) {
        return trace.calls[awaited.first].hasCommand() && (isOwn(awaited.first) || isOwn(awaited.second));
    });
}

/// The rule's own, and those that the habit's calls show.
std::set<Caveat> caveatsBeside(const Facts& facts, const Habit& habit, const std::vector<bool>& goes)
{
    using enum Pattern;
    const auto& trace = facts.trace;
    const auto pattern = habit.pattern;
    auto caveats = habit.caveats;
    for (const auto& [caveat, applies] : {
             std::pair{Caveat::DestructorCallbacks, std::ranges::any_of(habit.kept, &Memory::callsBack)},
             {Caveat::EarlyReuse, isOfChurnedBuffers(pattern) && mayBeReusedEarly(facts, habit.kept)},
             {Caveat::SharedLine, sharesItsLine(facts, habit)},
             {pattern == KernelChurn ? Caveat::KernelsOfThreads : Caveat::SharedByThreads,
              isSharedByThreads(facts, habit)},
             {merges(pattern) ? Caveat::MergedEvents : Caveat::OrderedByEvents, ordersByEvents(facts, goes)},
             {merges(pattern) ? Caveat::MergedEvents : Caveat::ChainedEvents,
              pattern >= AdjacentPieces && pattern <= MapThatDownloads && chainsEvents(trace, habit)},
             {Caveat::LostCallbacks, std::ranges::any_of(trace.calledBack, [&](Index call) { return goes[call]; })},
             {Caveat::AwaitedCallbacks, isOfWaits(pattern) && followsACallback(trace, goes)},
             {Caveat::UserEvents, addsAWait(pattern) && !trace.userEvents.empty()},
             {Caveat::InCallbacks, addsAWait(pattern) && mayBeInCallbacks(trace, habit)},
             {Caveat::UnevenBuffers, hasUnevenBuffers(facts, habit)},
             {Caveat::UnmapForAWrite,
              pattern == RepeatedUpload && trace.calls[habit.all.call].info().action == Action::Unmap},
         })
        if (applies)
            caveats.insert(caveat);
    return caveats;
}

} // namespace

Conditions conditionsOf(const Facts& facts, const Habit& habit)
{
    const auto& trace = facts.trace;
    const auto goes = removedBy(trace, {&habit.edit});
    Conditions conditions{.caveats = caveatsBeside(facts, habit, goes)};
    auto& text = conditions.text;
    const auto add = [&](std::string_view sentences, const char* proviso) {
        text += sentences.empty() ? "" : " " + std::string(sentences);
        if (proviso)
            conditions.provisos.emplace_back(proviso);
    };
    add({}, remedyFor(habit.pattern).proviso);
    text += waitsThatStay(facts, habit) + severalAtOnce(habit) + sizesToKeep(facts, habit) + keptBuffers(trace, habit);
    if (habit.waitBeside != none)
        add(formatted("This is about that line alone. Other lines have waits that are needed, such as one at {}.",
                      placeText(trace, habit.waitBeside)),
            habit.waitsThatStay == 0 ? "keep the waits of other lines" : nullptr);
    if (habit.relatedWaitsThatStay > 0)
        text += formatted(" The download also serves as {} for earlier commands, so leave a clFinish in its place.",
                          many(habit.relatedWaitsThatStay, "wait"));
    if (habit.leavesOrder)
        add(orderToKeep(habit.pattern).sentences, orderToKeep(habit.pattern).proviso);
    text += endsOfSeries(habit) + choiceOfPieces(facts, habit) + placesOfPieces(facts, habit) + routeOf(facts, habit);
    if (habit.downloadsThatStay > 0)
        text += formatted(" Keep {}, whose data a later upload sends too.", many(habit.downloadsThatStay, "download"));
    for (const auto caveat : conditions.caveats)
        add(wordsFor(caveat).sentences, wordsFor(caveat).proviso);
    return conditions;
}

} // namespace clscope::trace
