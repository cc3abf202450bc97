// Transfers and kernels that take turns, on a device that can do both at once.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

constexpr Bytes smallestToOverlap = 64 * KiB;
constexpr std::uint8_t laneCount = 3;

enum class Stage { Upload, Kernels, Download };

/// Uploads, then kernels, then downloads, of one thread on one device.
struct LoopFrame {
    Stage stage = Stage::Upload;
    std::vector<Index> calls; ///< its commands, and the waits among them
    std::vector<Index> largeTransfers;
    Index transfer = none; ///< the longest of those
    double longest = 0;
    std::array<double, 3> seconds{}; ///< by stage
    double moving = 0;               ///< seconds of all its transfers, with their staging
    bool goesBack = false;           ///< it uploads what an earlier frame left, so it cannot start before that ends
};

/// A thread's frames.
struct Loop {
    LoopFrame underway;
    std::array<Index, laneCount> starts{}; ///< the first calls of the frames that it would run beside, and its own
    std::size_t framesThatGoBack = 0;
};

/// Whether a frame may read, on the device, what a frame of another lane has left there. Any kernel may read what it
/// may write. The first frame ends before the lanes start.
bool carriesData(const Facts& facts, const std::vector<LoopFrame>& frames)
{
    std::map<Index, std::size_t> writers; // by memory
    for (std::size_t i = 1; i < frames.size(); ++i)
        for (const auto call : frames[i].calls) {
            if (!facts.trace.calls[call].hasCommand())
                continue;
            const auto& command = facts.commandAt(call);
            const auto footprint = footprintOf(facts.trace, command);
            const auto isOfAnotherLane = [&](const Range& range) {
                const auto writer = writers.find(range.memory);
                return writer != writers.end() && (i - writer->second) % laneCount != 0;
            };
            const auto keepsSome = [&](const Range& range) {
                return (!range.exact || range.size < facts.trace.memories[range.memory].bytes) &&
                       isOfAnotherLane(range);
            };
            if (footprint.passesData || std::ranges::any_of(footprint.reads, isOfAnotherLane) ||
                std::ranges::any_of(footprint.writes, keepsSome))
                return true;
            for (const auto& range : footprint.writes)
                writers[range.memory] = i;
        }
    return false;
}

/// What running both directions at once slows each by.
Amount duplexFactor(Prices& prices, const LoopFrame& frame, Bytes size)
{
    if (frame.seconds[0] == 0 || frame.seconds[2] == 0)
        return {1};
    const auto alone = prices.of(Price::PinnedUpload, size);
    const auto both = prices.of(Price::Duplex, size);
    const double slowed = alone && both ? std::clamp(both->seconds / alone->seconds, 1.0, 2.0) : 2;
    const double share = std::min(frame.seconds[0], frame.seconds[2]) / std::max(frame.seconds[0], frame.seconds[2]);
    return {1 + (slowed - 1) * share, 1, 1 + share};
}

/// Those that bring the host a value before the frame's last kernel, for what it does next may depend on that. And
/// commands that block for anything but a transfer, such as a map that hands out fresh memory.
std::vector<Index> waitsWithin(const Facts& facts, const LoopFrame& frame)
{
    std::vector<Index> waits;
    std::size_t beforeAKernel = 0;
    bool isUndelivered = false;
    for (const auto index : frame.calls) {
        const auto& call = facts.trace.calls[index];
        if (call.hasCommand()) {
            const auto& work = facts.workAt(index);
            isUndelivered |= work.crossesTheLink() && work.direction == Direction::Download && !work.mapsToWrite;
            beforeAKernel = work.kind == WorkKind::Kernel ? waits.size() : beforeAKernel;
        }
        if (isWait(facts.trace, call) && std::exchange(isUndelivered, false))
            waits.push_back(index);
    }
    waits.resize(beforeAKernel);
    std::ranges::copy_if(frame.calls, std::back_inserter(waits), [&](Index call) {
        return facts.trace.calls[call].hasCommand() && facts.workAt(call).blocking &&
               !facts.workAt(call).crossesTheLink();
    });
    std::ranges::sort(waits);
    return waits;
}

/// At best, all but the longest of the three stages.
double hideableSeconds(const std::vector<LoopFrame>& frames)
{
    std::array<double, 3> stages{};
    for (const auto& frame : frames)
        std::ranges::transform(stages, frame.seconds, stages.begin(), std::plus());
    std::ranges::sort(stages);
    return stages[0] + stages[1];
}

/// What one thread's lanes add. Staged ones need a copy for each transfer, a marker and a barrier. A program that does
/// not take turns on enough host memory yet must pin more; and at worst, what it has carries data from frame to frame,
/// so that it must copy each transfer, as the driver does a paged one.
void payForLanes(Facts& facts, Habit& habit, std::span<const LoopFrame> frames)
{
    std::vector<Index> all;
    Bytes moved = 0;
    for (const auto& frame : frames) {
        append(all, frame.largeTransfers);
        moved += hostBytesOf(facts, frame.largeTransfers);
    }
    for (const auto call : all) {
        const auto& work = facts.workAt(call);
        habit.warn(Caveat::ShapedTransfers, work.image || work.function == Function::clEnqueueReadBufferRect ||
                                                work.function == Function::clEnqueueWriteBufferRect);
        habit.warn(Caveat::MappedFrames, facts.trace.calls[call].info().action == Action::Unmap);
    }
    const auto lanes = std::min<std::size_t>(laneCount, frames.size());
    const Bytes needed = moved / frames.size() * lanes;
    const Bytes lacking = needed - std::min(needed, hostBytesOf(facts, all));
    habit.warn(Caveat::LacksHostMemory, lacking > 0);
    habit.warn(Caveat::HasHostMemory, lacking == 0 && frames.size() > laneCount);
    const auto& usual = facts.graph.overheads[facts.trace.deviceIndexOf(facts.commandAt(habit.all.call))];
    for (const auto& frame : frames) {
        const auto& transfers = frame.largeTransfers;
        Amount more{habit.pattern == Pattern::NoOverlapInOrder ? inSeconds(usual.call * (std::ssize(transfers) + 2))
                                                               : 0};
        Amount pinning;
        if (lacking > 0 && &frame == &frames[lanes - 1])
            pinning = facts.pricesAt(frame.transfer).of(Price::Pinning, lacking).value_or(Amount());
        for (const auto call : lacking > 0 ? transfers : std::vector<Index>())
            more.high += facts.transferTime(call, facts.workAt(call).direction, false, facts.workAt(call).bytes)
                             .value_or(Amount())
                             .seconds;
        habit.edit.apply(Change{.hostMore = more + pinning, .inDriver = pinning.seconds}, frame.transfer);
    }
}

Habits pipeline(Facts& facts, const std::vector<LoopFrame>& frames)
{
    Habit habit;
    for (const auto& frame : frames) {
        habit.all.add(frame.transfer, frame.moving, facts.workAt(frame.transfer).bytes);
        habit.relatedSeconds += frame.seconds[1];
        habit.leavesOrder |= std::ranges::any_of(frame.calls, [&](Index call) {
            return facts.trace.calls[call].hasCommand() && !facts.keepsInOrder(call, call);
        });
    }
    if (frames.size() < 8 || hideableSeconds(frames) < facts.activeSeconds / 20)
        return {};
    // Whether it can at all is asked at one size, which every preset measures.
    auto& prices = facts.pricesAt(habit.all.call);
    const auto serial = prices.of(Price::SerialFrame, MiB);
    const auto together = prices.of(Price::OverlappedFrame, MiB);
    const auto factor = duplexFactor(prices, frames[frames.size() / 2], habit.all.bytes / habit.all.count);
    if (serial && together && together->seconds > 0.9 * serial->seconds)
        return {};
    if (!serial || !together)
        habit.unpriced = Finding::Unpriced::NeedsCurves;
    const bool inOrder = carriesData(facts, frames);
    habit.pattern = inOrder ? Pattern::NoOverlapInOrder : Pattern::NoOverlap;
    std::vector<Index> paged;
    for (const auto& frame : frames)
        std::ranges::copy_if(frame.calls, std::back_inserter(paged), [&](Index call) {
            return facts.trace.calls[call].hasCommand() && facts.workAt(call).crossesTheLink() &&
                   facts.workAt(call).route == Route::PagedDirect && facts.workAt(call).bytes >= smallestToPin;
        });
    pin(facts, habit, paged);
    habit.simpler = habit.edit;
    const auto firstLane = habit.edit.changes().size();
    for (std::uint8_t lane = 1; lane <= laneCount; ++lane) {
        habit.edit.define({.keepsOrder = inOrder, .lane = lane});
        habit.edit.define({.lane = lane, .commandScale = factor});
        habit.edit.define({.keepsWait = true, .keepsOrder = inOrder, .lane = lane});
    }
    const auto threadOf = [&](std::size_t i) { return Time{facts.trace.calls[frames[i].transfer].thread}; };
    for (std::size_t first = 0, end = 1; end <= frames.size(); ++end)
        if (end == frames.size() || threadOf(end) != threadOf(first))
            payForLanes(facts, habit, std::span(frames).first(end).subspan(std::exchange(first, end)));
    // A thread's first frame is cold, and its last waits for all the rest.
    for (std::size_t i = 1; i + 1 < frames.size(); ++i) {
        const auto staying = waitsWithin(facts, frames[i]);
        for (const auto call : threadOf(i - 1) == threadOf(i + 1) ? frames[i].calls : std::vector<Index>()) {
            const bool stays = std::ranges::binary_search(staying, call);
            if (facts.trace.calls[call].hasCommand())
                habit.edit.apply(static_cast<Index>(firstLane + i % laneCount * 3 +
                                                    (stays ? 2 : facts.workAt(call).crossesTheLink())),
                                 call);
            else if (!stays)
                habit.edit.remove(call);
        }
    }
    allowForSteering(facts, habit);
    return {habit};
}

} // namespace

Habits noOverlap(Facts& facts)
{
    const auto& trace = facts.trace;
    // Where memory is shared there is no link, and a transfer competes with the kernels.
    if (std::ranges::all_of(trace.devices, &TracedDevice::sharesHostMemory) ||
        std::ranges::none_of(trace.works,
                             [](const Work& work) { return work.crossesTheLink() && work.bytes > smallestToOverlap; }))
        return {};
    std::vector<Loop> threads(trace.threads.size());
    std::map<Index, std::vector<LoopFrame>> loops; // by device
    std::vector<Time> queueEnds(trace.queues.size());
    std::vector<Time> busyUntil(trace.devices.size());
    std::vector<double> overlapped(trace.devices.size());
    const auto end = [&](Loop& loop) {
        loop.framesThatGoBack += loop.underway.goesBack;
        if (auto ended = std::exchange(loop.underway, {});
            ended.transfer != none && ended.seconds[1] > 0 && !ended.goesBack)
            loops[facts.roleOf(facts.commandAt(ended.transfer))].push_back(std::move(ended));
    };
    for (const auto& call : facts.calls()) {
        const auto index = trace.indexOf(call);
        auto& loop = threads[static_cast<std::size_t>(call.thread)];
        auto& frame = loop.underway;
        const auto behind = facts.flow.downloadBehind(index);
        if (!call.hasCommand()) {
            frame.goesBack |= behind != none && behind >= loop.starts.front(); // in a buffer that is made from it
            if (isWait(trace, call))
                frame.calls.push_back(index);
            continue;
        }
        const auto& command = trace.commandOf(call);
        const auto& work = trace.workOf(command);
        const bool bringsNothing = call.info().action == Action::Map && command.firstUse;
        const bool isLarge =
            work.crossesTheLink() && work.bytes > smallestToOverlap && !work.mapsToWrite && !bringsNothing;
        const Time ready =
            std::max<Time>(call.start, std::exchange(queueEnds[static_cast<std::size_t>(command.queue)], command.end));
        if (trace.deviceOf(command).sharesHostMemory)
            continue;
        if (isLarge || work.kind == WorkKind::Kernel) {
            const auto stage = !isLarge                              ? Stage::Kernels
                               : work.direction == Direction::Upload ? Stage::Upload
                                                                     : Stage::Download;
            const double seconds = inSeconds(command.span().length());
            if (stage < frame.stage) {
                end(loop);
                std::ranges::rotate(loop.starts, loop.starts.begin() + 1);
                loop.starts.back() = index;
            }
            frame.stage = stage;
            frame.seconds[static_cast<std::size_t>(stage)] += seconds;
            if (isLarge)
                frame.largeTransfers.push_back(index);
            if (isLarge && seconds >= frame.longest)
                std::tie(frame.transfer, frame.longest) = std::pair(index, seconds);
            const auto* needless = facts.flow.needlessAt(index);
            frame.goesBack |= needless && needless->why == Needless::Why::CameFromThere;
        }
        if (work.crossesTheLink())
            frame.moving +=
                inSeconds(std::max(command.span().length(), isStaged(trace, command) ? call.end - ready : 0));
        frame.goesBack |= behind != none && behind >= loop.starts.front();
        frame.calls.push_back(index);
    }
    std::ranges::for_each(threads, end);

    // Other threads, or queues, may have brought the overlap already.
    for (const auto& command : trace.commands) {
        const auto device = trace.deviceIndexOf(command);
        overlapped[trace.roleOf(device)] +=
            inSeconds(std::clamp<Time>(busyUntil[device] - command.start, 0, command.span().length()));
        busyUntil[device] = std::max<Time>(busyUntil[device], command.end);
    }
    const auto threadOf = [&](const LoopFrame& one) {
        return static_cast<std::size_t>(trace.calls[one.transfer].thread);
    };
    for (auto& [device, frames] : loops) {
        // Where frames keep uploading earlier results, the ones in between cannot run ahead either.
        std::erase_if(frames,
                      [&](const LoopFrame& one) { return threads[threadOf(one)].framesThatGoBack > laneCount; });
        std::ranges::stable_sort(frames, {}, threadOf); // each thread's frames take turns on queues of its own
    }
    Habits habits;
    for (const auto& [device, frames] : loops)
        if (overlapped[device] < hideableSeconds(frames) / 4)
            std::ranges::move(pipeline(facts, frames), std::back_inserter(habits));
    return habits;
}

} // namespace clscope::trace
