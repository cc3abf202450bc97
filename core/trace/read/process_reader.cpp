#include "trace/read/process_reader.h"

#include "model/device.h"
#include "model/formatted.h"

#include <utility>

namespace clscope::trace {
namespace {

// OpenCL's own values.
constexpr Word outOfOrderBit = 1 << 0;
constexpr Word profilingBit = 1 << 1;
constexpr Word programBinaries = 0x1166;
constexpr Word executionStatus = 0x11D3;
/// Too little memory or resources; an image's format or size; a work-group's size; a buffer's.
constexpr std::array errorsOfALimit{-4, -5, -6, -10, -40, -54, -55, -61};

constexpr std::array queriesOfLimits{Function::clGetKernelWorkGroupInfo, Function::clGetKernelSubGroupInfo,
                                     Function::clGetKernelSubGroupInfoKHR};

/// Between polls, this leaves room for a short sleep and none for work.
constexpr Time longestNap = 250'000;
/// After so many in a row the thread is spinning, and a longer gap means that it lost its core.
constexpr Index pollsOfASpin = 16;

bool mayTouchData(std::string_view function)
{
    return std::ranges::any_of(std::array{"clEnqueue", "clSetKernel", "clCommand", "clUpdate", "clImport"},
                               [&](const char* start) { return function.starts_with(start); });
}

TracedDevice deviceFrom(const NoteRecord& note)
{
    auto names = split(note.text, '\0');
    names.resize(4);
    const bool isCpu = note.words[1] & cpuType;
    return {std::string(trimmed(names[0])),
            names[1],
            names[2],
            isCpu,
            isCpu || note.words[3] || namesAnApu(names[0]),
            std::clamp<Word>(note.words[2], 1, 65536),
            names[3]};
}

} // namespace

ProcessReader::ProcessReader(SharedTables& tables, const PartReader& part, std::uint32_t number)
    : m_tables(tables), m_trace(tables.trace), m_part(part), m_number(number),
      m_index(static_cast<Index>(m_trace.processes.size())), m_memories(m_trace)
{
    m_trace.processes.push_back({.part = part.number});
    for (const auto& function : part.untraced)
        noteUntraced(function);
}

void ProcessReader::noteUntraced(const std::string& function)
{
    if (auto& from = m_trace.processes[m_index].unseenFrom; mayTouchData(function))
        from = std::min(from, static_cast<Index>(m_trace.calls.size()));
    addOnce(m_tables.untraced, function);
}

void ProcessReader::take(const NoteRecord& note, ThreadNotes& thread)
{
    const auto& [first, second, third, fourth] = note.words;
    switch (note.note) {
    case NoteKind::Process:
        m_trace.processes[m_index].pid = static_cast<std::uint32_t>(first);
        m_trace.processes[m_index].command = piecesOf(note.text);
        m_isFork = second;
        m_exited |= third != 0;
        return;
    case NoteKind::Exit: m_exited = true; return;
    case NoteKind::Module: return m_modules.push_back({first, second, third, note.text});
    case NoteKind::Site: return addSite(note);
    case NoteKind::PythonFrame:
        m_frames[first] = {m_trace.stacks.addFrame(Frame::fromStored(second, note.text + '\0' + pythonModule))};
        return;
    case NoteKind::RangeBegin:
    case NoteKind::RangeEnd: return addRangeEdge(note, thread.thread);
    case NoteKind::Device: return addDevice(note);
    case NoteKind::Queue: m_queues[first] = addQueue(second, third, fourth); return;
    case NoteKind::Kernel: return addKernel(note, thread);
    case NoteKind::Options: thread.options = note.text; return;
    case NoteKind::HostWork:
        thread.work = {none, static_cast<Time>(std::min<Word>(first, never)),
                       static_cast<Time>(std::min<Word>(second, never))};
        return;
    case NoteKind::Log:
        if (thread.lastBuild != none)
            m_trace.builds[thread.lastBuild].log = trimmed(note.text);
        return;
    case NoteKind::Untraced: return noteUntraced(note.text);
    case NoteKind::Pause:
        if (thread.lastCall != none)
            m_trace.pauses[thread.lastCall] =
                static_cast<Time>(std::min<Word>(m_trace.pauses[thread.lastCall] + first, never));
        return;
    case NoteKind::OwnTime:
        if (auto& codes = m_trace.ownTimeCodes; thread.lastCall != none)
            codes[thread.lastCall] = ownTimeCodeOf(static_cast<Word>(ownTimes[codes[thread.lastCall]]) + first);
        return;
    case NoteKind::Freed: m_memories.free(first, thread.lastCall); return;
    case NoteKind::Remark: return addOnce(m_trace.remarks, note.text);
    default: return; // a later version's
    }
}

void ProcessReader::take(const CallRecord& record, ThreadNotes& notes)
{
    const auto index = static_cast<Index>(m_trace.calls.size());
    auto& process = m_trace.processes[m_index];
    if (!record.layout.function) {
        ++m_tables.unknownCalls;
        process.unseenFrom = record.layout.enqueues ? std::min(process.unseenFrom, index) : process.unseenFrom;
        return;
    }
    const auto outcome = record.outcome();
    const auto start = m_part.timeOf(record.start());
    const bool unfinished = outcome.elapsed == 0;
    m_trace.calls.push_back(
        {.start = start,
         .thread = notes.thread,
         .end = unfinished ? start : std::min(never - 1, start + static_cast<Time>(outcome.elapsed) - 1),
         .result = outcome.result,
         .link = none,
         .site = record.site() < m_sites.size() ? m_sites[record.site()].site : 0,
         .unfinished = unfinished,
         .function = static_cast<Index>(record.function())});
    m_trace.ownTimeCodes.push_back(record.ownTimeCode());
    m_trace.callStacks.push_back(record.site() < m_sites.size() ? m_sites[record.site()].stack : 0);
    notePolling(record, index, notes);
    notes.lastCall = process.lastCall = index;
    notes.clonedKernel = record.function() == Function::clCloneKernel ? record['s'] : 0;
    if (record.site() < m_sites.size())
        ++m_sites[record.site()].calls;
    if (const auto work = std::exchange(notes.work, std::nullopt))
        m_trace.hostWork.push_back({index, work->computed, work->within});
    const auto action = record.info().action;
    if (unfinished)
        process.inProgress.push_back(index);
    else if (outcome.result == 0)
        m_trace.calls.back().link = record.info().enqueues() ? addCommand(record, index) : follow(record, index);
    if (outcome.result != 0 || !notes.refused.empty())
        noteProbing(record, index, notes);
    if (action == Action::Build || action == Action::Compile || action == Action::Link)
        addBuild(record, index, notes);
}

void ProcessReader::notePolling(const CallRecord& record, Index call, ThreadNotes& notes)
{
    auto& calls = m_trace.calls;
    if (record.info().action != Action::EventInfo || record['i'] != executionStatus || calls[call].result != 0) {
        notes.firstPoll = none;
        return;
    }
    const bool followsAPoll = notes.firstPoll != none;
    const bool isDense = followsAPoll && calls[call].start - calls[notes.lastCall].end <= longestNap;
    if (isDense || (followsAPoll && notes.densePolls >= pollsOfASpin))
        calls[notes.firstPoll].link = call;
    else
        notes.firstPoll = call;
    notes.densePolls = isDense ? notes.densePolls + 1 : 0;
    // Version 1 does not tell the answer, so there any event that is polled may have been found complete.
    const bool isNew = std::exchange(notes.polledEvent, record['o']) != record['o'] || notes.firstPoll == call;
    if (record.has('V') ? record['V'] == 1 : isNew)
        m_trace.awaited.emplace_back(notes.firstPoll, makerOf(record['o']));
}

void ProcessReader::noteProbing(const CallRecord& record, Index call, ThreadNotes& notes)
{
    const auto action = record.info().action;
    const int result = m_trace.calls[call].result;
    const bool allocates = action >= Action::CreateBuffer && action <= Action::AllocateHostUsm;
    if (action == Action::Query || action == Action::Finish)
        return;
    const std::pair<Word, Word> attempt{Word{record.head().kind},
                                        action == Action::Launch ? record['o'] : Word{record.site()}};
    if (std::exchange(notes.attempt, attempt) != attempt)
        notes.refused.clear();
    if ((allocates || action == Action::Launch) && contains(errorsOfALimit, result))
        return notes.refused.push_back(call);
    if (result == 0)
        m_trace.probes.insert(notes.refused.begin(), notes.refused.end());
    notes.refused.clear();
}

Index ProcessReader::follow(const CallRecord& record, Index call)
{
    switch (record.info().action) {
    case Action::SetArgument: return setArgument(record);
    case Action::CreateContext: m_memories.addContext(record.returned(), call); return none;
    case Action::CreateBuffer:
    case Action::CreateImage:
    case Action::CreateView:
    case Action::AllocateSvm:
    case Action::AllocateUsm:
    case Action::AllocateHostUsm: return m_memories.create(record, call);
    case Action::RetainMemory: return m_memories.retain(record['o']);
    case Action::ReleaseMemory: return m_memories.release(record['o'], call);
    case Action::Free: return m_memories.free(record['o'], call);
    case Action::CreateProgramFromSource:
    case Action::CreateProgram:
    case Action::Link: return addProgram(record);
    case Action::ProgramInfo: {
        const auto program = indexIn(m_programs, record['o']);
        if (program != none && record['i'] == programBinaries)
            m_trace.programs[program].fetchedBinary = true;
        return program;
    }
    case Action::ReleaseKernel: return releaseKernel(record['o']);
    case Action::Finish: return indexIn(m_queues, record['q']);
    case Action::WaitForEvents: noteAwaited(record, call); return none;
    case Action::CreateEvent: m_events[record.returned()] = {call}; return none;
    case Action::RetainEvent: countEvent(record['o'], true); return none;
    case Action::ReleaseEvent: countEvent(record['o'], false); return none;
    case Action::CreateCommandBuffer:
        m_recordings.erase(record.returned());
        recordingFor(record.returned()).queue = record['q'];
        return none;
    case Action::RecordLaunch:
    case Action::RecordOther: return addToRecording(record);
    case Action::EventCallback:
        if (const auto maker = makerOf(record['o']); maker != none && m_trace.calls[maker].hasCommand())
            m_trace.calledBack.push_back(maker);
        return none;
    default: break;
    }
    if (record.function() == Function::clSetUserEventStatus) {
        m_trace.userEvents[makerOf(record['o'])] = call;
    } else if (record.function() == Function::clSetMemObjectDestructorCallback) {
        if (const auto* memory = m_memories.find(record['o']))
            m_trace.memories[memory->index].callsBack = true;
    } else if (record.function() == Function::clRetainKernel) {
        ++kernelFor(record['o']).retains;
    } else if (record.function() == Function::clSetKernelExecInfo) {
        kernelFor(record['o']).followsPointers = true;
        kernelFor(record['o']).binding = none;
    } else if (contains(queriesOfLimits, record.function())) {
        if (const auto kernel = m_kernels.find(record['o']);
            kernel != m_kernels.end() && kernel->second.program != none)
            m_trace.programs[kernel->second.program].toldLimits = true;
    }
    return none;
}

void ProcessReader::addDevice(const NoteRecord& note)
{
    auto device = deviceFrom(note);
    // Version 1 has only the handles, which tell twins apart within a process.
    if (device.identity.empty())
        device.identity = std::to_string(
            std::ranges::count_if(m_devices, [&](const auto& known) { return known.second.isLike(device); }));
    device.identity += '\0' + m_part.origin.host;
    m_devices.try_emplace(note.words[0], device);
}

void ProcessReader::countEvent(Word handle, bool retain)
{
    const auto event = m_events.find(handle);
    if (event != m_events.end() && (retain ? ++event->second.references : --event->second.references) == 0)
        m_events.erase(event);
}

Index ProcessReader::makerOf(Word event) const
{
    const auto found = m_events.find(event);
    return found == m_events.end() ? none : found->second.call;
}

void ProcessReader::noteAwaited(const CallRecord& record, Index call)
{
    for (const Word handle : record.waits())
        m_trace.awaited.emplace_back(call, makerOf(handle));
    if (record.waits().size() == mostWaits) // there may have been more
        m_trace.awaited.emplace_back(call, none);
}

Index ProcessReader::queueFor(Word handle)
{
    const auto known = indexIn(m_queues, handle);
    return known != none ? known : m_queues[handle] = addQueue(0, 0);
}

Index ProcessReader::addQueue(Word device, Word properties, bool profilesOnlyTimed)
{
    const auto& described = m_devices.try_emplace(device, TracedDevice{"unknown device"}).first->second;
    if (m_trace.queues.size() < mostLanes) // further ones share the last lane
        m_trace.queues.push_back({m_index, m_tables.add(described, m_part.number), (properties & outOfOrderBit) != 0,
                                  (properties & profilingBit) != 0,
                                  !profilesOnlyTimed && m_trace.timing != Timing::None});
    return static_cast<Index>(m_trace.queues.size() - 1);
}

void ProcessReader::finish()
{
    for (auto& [queue, clock] : m_clocks)
        clock.flush();
    for (const auto& [site, stack, caller, calls] : m_sites)
        if (!caller.empty())
            m_trace.sites[site].callers[caller] += calls;
    for (const auto& [handle, event] : m_events)
        m_trace.unreleasedEvents.push_back(event.call);

    auto& process = m_trace.processes[m_index];
    if (m_exited || m_part.origin.window == Window::Closed) {
        process.inProgress.clear(); // other threads may be in a call at that moment
        return;
    }
    const auto& origin = m_part.origin;
    process.stillRunning = origin.recording || contains(m_part.stillAlive, m_number);
    // Version 1 did not see _exit, by which forks end as a rule. The program's own status is known.
    const bool isProgram = process.pid == origin.pid && origin.exitStatus;
    process.died = !process.stillRunning && (isProgram ? origin.signal != 0 : !m_isFork || !process.inProgress.empty());
}

} // namespace clscope::trace
