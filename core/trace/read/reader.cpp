#include "trace/read/reader.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "system/host.h"
#include "trace/read/large_lists.h"
#include "trace/read/process_reader.h"

#include <queue>

namespace clscope::trace {
namespace {

struct ThreadReader {
    RecordStream stream;
    ProcessReader* process;
    const PartReader* part;
    ThreadNotes notes;

    /// When the next one starts; `never` at the end.
    Time reachCall()
    {
        while (!stream.atEnd() && stream.atNote())
            process->take(stream.takeNote(), notes);
        return stream.atEnd() ? never : part->timeOf(stream.call().start());
    }
};

/// Handles mean nothing without the order in which they were made and released, so threads are read in step.
void mergeThreads(std::vector<ThreadReader>& threads)
{
    using Turn = std::pair<Time, ThreadReader*>;
    std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
    for (auto& thread : threads)
        turns.emplace(thread.reachCall(), &thread);
    while (!turns.empty() && turns.top().first != never) {
        auto next = turns.top().first;
        auto* thread = turns.top().second;
        turns.pop();
        for (const auto until = std::min(never - 1, turns.empty() ? never : turns.top().first); next <= until;
             next = thread->reachCall()) {
            thread->process->take(thread->stream.call(), thread->notes);
            thread->stream.skip();
        }
        turns.emplace(next, thread);
    }
}

void readThreads(std::deque<PartReader>& parts, SharedTables& tables, const PlaceFinder& find)
{
    auto& trace = tables.trace;
    std::deque<ProcessReader> processes;
    std::vector<ThreadReader> threads;
    for (auto& part : parts) {
        std::uint32_t process = 0;
        for (auto& blocks : part.file.threads()) {
            const auto owner = blocks.front().head;
            RecordStream stream(part.file, std::move(blocks));
            if (owner.process == 0) {
                part.takeTracersNotes(stream, trace);
                continue;
            }
            if (process == 0 && find && part.places.empty() && part.sourceLines.empty() &&
                part.origin.host == describeHost().name)
                part.places = find(part.path);
            if (std::exchange(process, owner.process) != owner.process)
                processes.emplace_back(tables, part, owner.process);
            if (trace.threads.size() < mostLanes) // further ones share the last lane
                trace.threads.push_back({static_cast<Index>(processes.size() - 1), owner.tid});
            threads.push_back(
                {std::move(stream), &processes.back(), &part, {static_cast<Index>(trace.threads.size() - 1)}});
        }
    }
    mergeThreads(threads);
    for (auto& process : processes)
        process.finish();
}

void settleTimes(Trace& trace, const std::deque<PartReader>& parts)
{
    for (const auto& part : parts) {
        trace.parts.push_back({part.path,
                               part.origin.host,
                               part.origin.rank,
                               {part.offset, std::max(part.offset, part.end())},
                               part.waking,
                               part.sampledWaking,
                               part.otherWork});
        trace.duration = std::max(trace.duration, trace.parts.back().span.to);
    }
    for (const auto& call : trace.calls)
        trace.duration = std::max<Time>(trace.duration, call.end + 1);
    for (const auto& command : trace.commands)
        trace.duration = std::max<Time>(trace.duration, command.end + 1);
    for (auto& call : trace.calls)
        if (call.unfinished)
            call.end = trace.duration;

    trace.recorded = {trace.duration, 0};
    for (const auto& part : parts) {
        const auto& head = part.file.head();
        if (head.window != Window::Waiting)
            trace.recorded.from = std::min(trace.recorded.from, part.timeOf(std::max(head.start, head.opened)));
        trace.recorded.to =
            std::max({trace.recorded.from, trace.recorded.to, head.closed ? part.timeOf(head.closed) : trace.duration});
    }
    std::erase_if(trace.ranges, [](const MarkedRange& one) { return one.name == none; }); // begun before the window
    for (auto& range : trace.ranges)
        range.span.to = std::clamp(trace.recorded.to, range.span.from, std::max(range.span.from, range.span.to));
    std::ranges::stable_sort(trace.ranges, {}, [](const MarkedRange& one) { return one.span.from; });
}

/// The first file speaks for the program, and the worst for how it ended.
void settleOrigin(Trace& trace, std::deque<PartReader>& parts)
{
    std::vector<std::pair<std::string, Strings>> missing; // with the parts that say so
    for (auto& part : parts) {
        for (const auto& remark : part.whatIsMissing(trace)) {
            auto* known = findBy(missing, &std::pair<std::string, Strings>::first, remark);
            (known ? *known : missing.emplace_back(remark, Strings()))
                .second.push_back(trace.parts[part.number].name());
        }
        if (const auto& own = part.origin; part.number == 0) {
            static_cast<Origin&>(trace) = own;
            trace.folder = part.folder;
        } else {
            trace.status = std::max(trace.status, own.status);
            trace.window = std::max(trace.window, own.window);
            trace.recording |= own.recording;
            if (trace.exitStatus == 0)
                std::tie(trace.exitStatus, trace.signal) = std::tie(own.exitStatus, own.signal);
        }
        trace.dropped += part.file.head().dropped;
    }
    const auto remarks = mapped(missing, [&](const auto& entry) {
        const auto& [remark, names] = entry;
        return names.size() == parts.size()
                   ? remark
                   : formatted("In {}: {}", names.size() > 3 ? counted(names.size(), "file") : sentenceList(names),
                               remark);
    });
    trace.remarks.insert(trace.remarks.begin(), remarks.begin(), remarks.end());
}

void reserve(Trace& trace, Bytes size, std::uint64_t records)
{
    // As many as the files could hold. Pages that are never touched cost nothing, whereas growing would double the
    // peak.
    reserveLarge(trace.calls, std::clamp(records, size / (sizeof(Word) * (callHeadWords + 1)), size / sizeof(Repeat)));
    reserveLarge(trace.ownTimeCodes, trace.calls.capacity());
    reserveLarge(trace.callStacks, trace.calls.capacity());
    reserveLarge(trace.moves, size / (sizeof(Word) * (callHeadWords + 2 + commandWords)));
    reserveLarge(trace.commands, size / (sizeof(Word) * (callHeadWords + 1 + commandWords)));
}

} // namespace

TracePtr readTrace(const std::string& path, Detail detail, const PlaceFinder& find)
{
    return readTraces({path}, detail, find);
}

TracePtr readTraces(const Strings& paths, Detail detail, const PlaceFinder& find)
{
    std::map<std::tuple<Word, Word, Word>, std::string> inOrder;
    std::map<Word, std::string> series;
    Bytes size = 0;
    std::uint64_t records = 0;
    for (const auto& path : paths) {
        const TraceFile file(path);
        if (const auto [same, isNew] =
                inOrder.try_emplace({file.head().rank, file.head().start, file.head().pid}, path);
            !isNew)
            throw InputError(formatted("{} and {} are the same trace.", oneLine(same->second), oneLine(path)));
        if (const auto [other, isNew] = series.try_emplace(file.head().series, path); !isNew && other->first != 0)
            throw InputError(formatted("{} and {} are repeats of a program, and not its ranks. Name one of them.",
                                       oneLine(other->second), oneLine(path)));
        records += file.head().records;
        if ((size += file.size()) > largestTraceFile)
            throw InputError("Together these traces are larger than the limit of " + formatBytes(largestTraceFile) +
                             ".");
    }
    std::deque<PartReader> parts;
    for (const auto& [key, path] : inOrder) {
        parts.emplace_back(path);
        parts.back().number = static_cast<Index>(parts.size() - 1);
    }
    auto trace = std::make_shared<Trace>();
    trace->remarks = alignClocks(parts);
    trace->timing = parts.front().origin.timing;
    trace->clockCost = static_cast<Time>(std::min<Word>(parts.front().file.head().clockCost, 10'000));
    reserve(*trace, size, records);

    SharedTables tables(*trace, detail);
    readThreads(parts, tables, find);
    tables.finish();
    settleTimes(*trace, parts);
    for (const auto& part : parts)
        addSamples(*trace, part);
    classifySamples(*trace, parts);
    settleOrigin(*trace, parts);
    return trace;
}

} // namespace clscope::trace
