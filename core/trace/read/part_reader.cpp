#include "trace/read/part_reader.h"

#include "model/formatted.h"
#include "system/process.h"

namespace clscope::trace {
namespace {

Origin originFrom(const TraceFile& file)
{
    const auto& head = file.head();
    Origin origin{.timing = head.timing, .recording = file.isBeingWritten()};
    const std::time_t started = head.startedUnix;
    std::tm parts{};
    char text[64] = "";
    if (::gmtime_r(&started, &parts))
        std::strftime(text, sizeof text, "%FT%TZ", &parts);
    origin.started = text;
    origin.pid = head.pid;
    origin.series = head.series;
    origin.window = head.window;
    origin.rank = head.rank ? std::optional(head.rank - 1) : std::nullopt;
    // What becomes of the program after its window is no part of the trace.
    const bool isFinished = !origin.recording && (head.closed ? head.records != 0 : head.end != 0);
    if (isFinished && !head.closed) {
        origin.exitStatus = head.exitStatus;
        origin.signal = head.signal;
        origin.seconds = 1e-9 * static_cast<double>(head.end - std::min(head.start, head.end));
    }
    const bool cut = head.next > file.size() && !file.isBeingWritten();
    origin.status = head.stop != Stop::No || (cut && isFinished) ? TraceStatus::Truncated
                    : !isFinished || origin.signal != 0          ? TraceStatus::Interrupted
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
    auto* capture = findBy(captures, &CapturedKernel::kernel, texts[0]);
    if (note.note == NoteKind::Captured && !capture)
        captures.push_back({texts[0], texts[1], texts[2]});
    else if (note.note == NoteKind::Explained && capture)
        std::tie(capture->explanation, capture->brief) = std::tie(texts[1], texts[2]);
}

std::string stopRemark(const FileHead& head)
{
    const auto cause = head.stop == Stop::SizeLimit  ? "it reached its size limit (option --max-size)"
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

Word startOnWallClock(const FileHead& head)
{
    return head.startOnWallClock ? head.startOnWallClock : static_cast<Word>(head.startedUnix) * 1'000'000'000;
}

} // namespace

PartReader::PartReader(std::string name) : path(std::move(name)), file(path), origin(originFrom(file)) {}

void PartReader::takeTracersNotes(RecordStream& stream, Trace& trace)
{
    while (!stream.atEnd() && stream.atNote()) {
        const auto note = stream.takeNote();
        const auto& [first, second, third, fourth] = note.words;
        switch (note.note) {
        case NoteKind::Launched: takeLaunch(origin, note); break;
        case NoteKind::Folder: folder = note.text; break;
        case NoteKind::Place: places[{first, second}].push_back(Frame::fromStored(third, note.text)); break;
        case NoteKind::SourceLine: {
            auto& site = sourceLines[{first, second}] = {Frame::fromStored(third, note.text)};
            if (const auto names = split(note.text, '\0'); names.size() > 3 && !names[3].empty())
                site.callers[names[3]];
            break;
        }
        case NoteKind::StillAlive: stillAlive.push_back(first); break;
        case NoteKind::Untraced: untraced.push_back(note.text); break;
        case NoteKind::Remark: addOnce(trace.remarks, note.text); break;
        case NoteKind::Captured:
        case NoteKind::Explained: takeCapture(trace.captures, note); break;
        case NoteKind::Stacks: stacks = note.as<StackRecord>(); break;
        case NoteKind::Samples: samples = note.as<SampleRecord>(); break;
        case NoteKind::Waking:
            waking = static_cast<Time>(std::min<Word>(first, never));
            sampledWaking = static_cast<Time>(std::min<Word>(second, never));
            break;
        case NoteKind::OtherWork: otherWork = std::min<Word>(first, 100); break;
        case NoteKind::Spawns: spawns = note.as<SpawnRecord>(); break;
        default: break; // a later version's
        }
    }
}

Time PartReader::end() const
{
    const auto& head = file.head();
    if (origin.status == TraceStatus::Truncated && head.processes > 0)
        return 0;
    return timeOf(head.closed ? head.closed : origin.recording ? now() : std::max(head.end, head.start));
}

Strings PartReader::whatIsMissing(Trace& trace)
{
    const auto& head = file.head();
    Strings remarks;
    if (origin.signal)
        remarks.push_back(
            formatted("The program was ended by signal {} ({}).", origin.signal, signalName(origin.signal)));
    if (head.window == Window::Waiting)
        remarks.emplace_back(origin.recording ? "The program is running, and the recording has yet to begin."
                                              : "The program ended before the recording was to begin.");
    else if (origin.recording)
        remarks.emplace_back("The program is still running; this is its trace so far.");
    else if (!origin.exitStatus && head.records == 0)
        remarks.push_back(formatted("The tracer was killed before the program ended{}.",
                                    places.empty() ? ", so call sites are only addresses" : ""));
    if (head.stop != Stop::No)
        remarks.push_back(stopRemark(head));
    else if (origin.status == TraceStatus::Truncated)
        remarks.push_back(
            formatted("The file is cut short: its last {} are missing.", formatBytes(head.next - file.size())));
    else if (file.isDamaged())
        remarks.emplace_back("Part of the file is damaged; this is the part that could be read.");
    if (file.isDamaged())
        origin.status = TraceStatus::Truncated;

    for (auto& process : trace.processes) {
        if (process.part != number)
            continue;
        // With records missing, a missing end says nothing.
        process.died = process.died && (origin.status != TraceStatus::Truncated || !process.inProgress.empty());
        if (process.died || (process.stillRunning && (!origin.recording || !process.inProgress.empty())))
            remarks.push_back(deathRemark(trace, process));
        if (process.died && origin.status == TraceStatus::Complete)
            origin.status = TraceStatus::Interrupted;
    }
    return remarks;
}

Strings alignClocks(std::deque<PartReader>& parts)
{
    if (parts.size() < 2)
        return {};
    // One host's traces share its monotonic clock. Only the wall clock is common to several.
    std::map<Word, const FileHead*> clocks;
    const auto startOf = [&](const PartReader& part) {
        const auto& head = part.file.head();
        const auto& first = *clocks.try_emplace(head.boot ? head.boot : part.number, &head).first->second;
        return startOnWallClock(first) + head.start - first.start;
    };
    std::size_t apart = 0;
    for (auto& part : parts) {
        const auto later = static_cast<Time>(startOf(part) - startOf(parts.front()));
        const bool overlaps = later > -std::max<Time>(part.end(), 1'000'000'000) &&
                              later < std::max<Time>(parts.front().end(), 1'000'000'000);
        apart += !overlaps;
        part.offset = overlaps ? later : 0;
    }
    const Time earliest = std::ranges::min(mapped(parts, &PartReader::offset));
    for (auto& part : parts)
        part.offset = std::min(part.offset - earliest, never / 2);

    if (apart > 0)
        return {formatted("By their clocks, {} of these files were not recorded while the first was, so they are shown "
                          "as if they began with it. `clscope compare` holds one run against another.",
                          apart)};
    if (clocks.size() == 1)
        return {"All files are on one host's clock, so they are aligned exactly."};
    auto errors = mapped(clocks, [](const auto& entry) { return std::min<Word>(entry.second->wallClockError, never); });
    std::ranges::sort(errors);
    return {
        errors.front() == 0
            ? "The files are aligned by their hosts' wall clocks, and not all of those say that they are synchronised. "
              "So times on different hosts may be off by any amount."
            : formatted("The files are aligned by their hosts' wall clocks, to within {} according to those clocks.",
                        formatSeconds(inSeconds(static_cast<Time>(errors.back() + errors.end()[-2]))))};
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
