#include "trace/read/reader.h"

#include "model/formatted.h"
#include "system/process.h"
#include "trace/read/process_reader.h"

#include <deque>
#include <queue>

namespace clscope::trace {
namespace {

Origin originFrom(const TraceFile& file)
{
    const auto& head = file.head();
    Origin origin{.timing = head.timing, .recording = file.isBeingWritten() && head.end == 0};
    const std::time_t started = head.startedUnix;
    std::tm parts{};
    char text[64] = "";
    if (::gmtime_r(&started, &parts))
        std::strftime(text, sizeof text, "%FT%TZ", &parts);
    origin.started = text;
    origin.pid = head.pid;
    if (head.end != 0) {
        origin.exitStatus = head.exitStatus;
        origin.signal = head.signal;
    }
    const bool cut = head.next > file.size() && !file.isBeingWritten();
    origin.status = head.stop != Stop::No || (cut && head.end != 0) ? TraceStatus::Truncated
                    : head.end == 0 || head.signal != 0             ? TraceStatus::Interrupted
                                                                    : TraceStatus::Complete;
    return origin;
}

void takeLaunch(Origin& origin, const NoteRecord& note)
{
    origin.command = piecesOf(note.text);
    if (origin.command.empty())
        return;
    origin.host = origin.command.front();
    origin.command.erase(origin.command.begin());
}

void takeCapture(std::vector<CapturedKernel>& captures, const NoteRecord& note)
{
    auto texts = split(note.text, '\0');
    texts.resize(3);
    if (note.note == NoteKind::Captured)
        captures.push_back({texts[0], texts[1], texts[2]});
    else if (auto* capture = findBy(captures, &CapturedKernel::kernel, texts[0]))
        std::tie(capture->explanation, capture->brief) = std::tie(texts[1], texts[2]);
}

void takeTracersNotes(RecordStream& stream, SharedTables& tables)
{
    while (!stream.atEnd() && stream.atNote()) {
        const auto note = stream.takeNote();
        if (note.note == NoteKind::Launched) {
            takeLaunch(tables.trace, note);
        } else if (note.note == NoteKind::Folder) {
            tables.trace.folder = note.text;
        } else if (note.note == NoteKind::SourceLine) {
            auto names = split(note.text, '\0');
            names.resize(4);
            auto& place =
                tables.sourceLines[{note.words[0], note.words[1]}] = {names[0], note.words[2], names[1], names[2]};
            if (!names[3].empty())
                place.callers[names[3]];
        } else if (note.note == NoteKind::StillAlive) {
            tables.stillAlive.push_back(note.words[0]);
        } else if (note.note == NoteKind::Remark) {
            addOnce(tables.trace.remarks, note.text);
        } else if (note.note == NoteKind::Captured || note.note == NoteKind::Explained) {
            takeCapture(tables.trace.captures, note);
        }
    }
}

struct ThreadReader {
    RecordStream stream;
    ProcessReader* process;
    Index thread;
    ThreadNotes notes;

    /// False at the end.
    bool reachCall()
    {
        while (!stream.atEnd() && stream.atNote())
            process->take(stream.takeNote(), notes);
        return !stream.atEnd();
    }
};

/// Handles mean nothing without the order in which they were made and released, so threads are read in step.
void mergeThreads(std::vector<ThreadReader>& threads)
{
    using Turn = std::pair<std::uint64_t, ThreadReader*>;
    std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
    for (auto& thread : threads)
        if (thread.reachCall())
            turns.emplace(thread.stream.call().start(), &thread);
    while (!turns.empty()) {
        auto& thread = *turns.top().second;
        turns.pop();
        const auto until = turns.empty() ? ~Word{0} : turns.top().first;
        do {
            thread.process->take(thread.stream.call(), thread.thread, thread.notes);
            thread.stream.skip();
        } while (thread.reachCall() && thread.stream.call().start() <= until);
        if (!thread.stream.atEnd())
            turns.emplace(thread.stream.call().start(), &thread);
    }
}

void readThreads(TraceFile& file, SharedTables& tables)
{
    auto& trace = tables.trace;
    std::deque<ProcessReader> processes;
    std::vector<ThreadReader> threads;
    for (auto& blocks : file.threads()) {
        const auto owner = blocks.front().head;
        RecordStream stream(file, std::move(blocks));
        if (owner.process == 0) {
            takeTracersNotes(stream, tables);
            continue;
        }
        if (processes.empty() || processes.back().number() != owner.process)
            processes.emplace_back(tables, owner.process);
        if (trace.threads.size() < mostLanes) // further ones share the last lane
            trace.threads.push_back({static_cast<Index>(processes.size() - 1), owner.tid});
        threads.push_back({std::move(stream), &processes.back(), static_cast<Index>(trace.threads.size() - 1)});
    }
    mergeThreads(threads);
    for (auto& process : processes)
        process.finish();
}

void settleDuration(Trace& trace, const TraceFile& file)
{
    const auto& head = file.head();
    // A trace that breaks off ends with its last record, or the rest of the run would pass for the host's time.
    const bool breaksOff = trace.status == TraceStatus::Truncated && !trace.calls.empty();
    const auto end = breaksOff ? head.start : trace.recording ? now() : std::max(head.end, head.start);
    trace.duration = static_cast<Time>(std::min<Word>(end - head.start, never - 1));
    for (const auto& call : trace.calls)
        trace.duration = std::max<Time>(trace.duration, call.end + 1);
    for (const auto& command : trace.commands)
        trace.duration = std::max<Time>(trace.duration, command.end + 1);
    for (auto& call : trace.calls)
        if (call.unfinished)
            call.end = trace.duration;
}

std::string stopRemark(const FileHead& head)
{
    const auto cause = head.stop == Stop::SizeLimit  ? "it reached its size limit, which --max-size sets"
                       : head.stop == Stop::DiskFull ? "the disk was full"
                                                     : "a process could not write to it";
    return formatted("The recording ended early, because {}. The program ran on, and {} went unrecorded.", cause,
                     counted(head.dropped, "call"));
}

std::string deathRemark(const Trace& trace, const Process& process)
{
    const auto calls = mapped(process.inProgress, [&](Index call) {
        return formatted("{} at {}", trace.calls[call].info().name, trace.sites[trace.calls[call].site].label());
    });
    const auto place = calls.empty() ? "outside any OpenCL call" : "in " + sentenceList(calls);
    return formatted(fmt::runtime(process.died ? "Process {} died {}." : "Process {} was still running, {}."),
                     process.pid, place);
}

void remarkOnWhatIsMissing(Trace& trace, const TraceFile& file)
{
    const auto& head = file.head();
    Strings remarks;
    if (trace.signal)
        remarks.push_back(
            formatted("The program was ended by signal {} ({}).", trace.signal, signalName(trace.signal)));
    if (trace.recording)
        remarks.emplace_back("The program is still running; this is its trace so far.");
    else if (!trace.exitStatus)
        remarks.emplace_back("The tracer was killed before the program ended, so call sites are only addresses.");
    if (head.stop != Stop::No)
        remarks.push_back(stopRemark(head));
    else if (trace.status == TraceStatus::Truncated)
        remarks.push_back(
            formatted("The file is cut short: its last {} are missing.", formatBytes(head.next - file.size())));
    else if (file.damaged)
        remarks.emplace_back("Part of the file is damaged; this is what is whole.");
    if (file.damaged)
        trace.status = TraceStatus::Truncated;

    for (auto& process : trace.processes) {
        // With records missing, a missing end says nothing.
        process.died = process.died && (trace.status != TraceStatus::Truncated || !process.inProgress.empty());
        if (process.died || (process.stillRunning && (!trace.recording || !process.inProgress.empty())))
            remarks.push_back(deathRemark(trace, process));
        if (process.died && trace.status == TraceStatus::Complete)
            trace.status = TraceStatus::Interrupted;
    }
    trace.remarks.insert(trace.remarks.begin(), remarks.begin(), remarks.end());
}

} // namespace

TracePtr readTrace(const std::string& path, Detail detail)
{
    TraceFile file(path);
    auto trace = std::make_shared<Trace>();
    static_cast<Origin&>(*trace) = originFrom(file);
    trace->dropped = file.head().dropped;
    trace->clockCost = static_cast<Time>(std::min<Word>(file.head().clockCost, 10'000));
    // As many as the file could hold. Pages that are never touched cost nothing, whereas growing would double the peak.
    trace->calls.reserve(file.size() / (sizeof(Word) * (callHeadWords + 1)));
    trace->ownTimeCodes.reserve(trace->calls.capacity());
    trace->moves.reserve(file.size() / (sizeof(Word) * (callHeadWords + 2 + commandWords)));
    trace->commands.reserve(file.size() / (sizeof(Word) * (callHeadWords + 1 + commandWords)));

    SharedTables tables(*trace, file.head(), detail);
    readThreads(file, tables);
    tables.finish();
    settleDuration(*trace, file);
    remarkOnWhatIsMissing(*trace, file);
    return trace;
}

Origin readOrigin(const std::string& path)
{
    TraceFile file(path);
    auto origin = originFrom(file);
    // The tracer's first block comes before any of the program's.
    if (RecordStream stream(file, {{page, {.size = tracersBlock}}}); !stream.atEnd() && stream.atNote())
        takeLaunch(origin, stream.takeNote());
    return origin;
}

} // namespace clscope::trace
