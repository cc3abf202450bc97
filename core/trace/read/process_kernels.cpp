// Programs, their kernels and those kernels' arguments.
#include "trace/read/process_reader.h"

namespace clscope::trace {
namespace {

constexpr Word mostKernelArguments = 1024;

} // namespace

Index ProcessReader::addProgram(const CallRecord& record)
{
    const bool fromSource = record.info().action == Action::CreateProgramFromSource;
    m_trace.programs.push_back({.process = m_index,
                                .source = fromSource ? record['S'] : 0,
                                .identity = record['S'] ? record['S'] : 2 * m_trace.programs.size(),
                                .context = record['C'] ? m_memories.contextOf(record['C']) : none});
    return m_programs[record.returned()] = static_cast<Index>(m_trace.programs.size() - 1);
}

void ProcessReader::addBuild(const CallRecord& record, Index call, ThreadNotes& notes)
{
    auto& program = m_trace.calls[call].link;
    if (record.info().action != Action::Link)
        program = indexIn(m_programs, record['o']);
    if (program != none && (m_trace.programs[program].source || record.info().action == Action::Link))
        m_trace.programs[program].identity += 2 * std::hash<std::string>()(notes.options);
    notes.lastBuild = static_cast<Index>(m_trace.builds.size());
    m_trace.builds.push_back({call, program, std::exchange(notes.options, {})});
}

void ProcessReader::addKernel(const NoteRecord& note, ThreadNotes& thread)
{
    const auto program = indexIn(m_programs, note.words[1]);
    LiveKernel kernel{m_tables.addKernel(note.text, program == none ? 0 : m_trace.programs[program].identity), program,
                      note.words[2], note.words[3]};
    m_trace.kernels[kernel.index].cooperates |= (note.words[3] & kernelCooperates) != 0;
    m_trace.kernels[kernel.index].feedsItself |= (note.words[3] & kernelFeedsItself) != 0;
    m_trace.kernels[kernel.index].updates |= (note.words[3] & kernelUpdates) != 0;
    if (const auto original = std::exchange(thread.clonedKernel, 0))
        kernel = kernelFor(original);
    kernel.retains = 0;
    if (thread.lastCall != none && m_trace.calls[thread.lastCall].info().action == Action::CreateKernel)
        m_trace.calls[thread.lastCall].link = kernel.index;
    m_kernels[note.words[0]] = std::move(kernel);
}

Index ProcessReader::releaseKernel(Word handle)
{
    auto& kernel = kernelFor(handle);
    if (kernel.retains == 0)
        return kernel.index;
    --kernel.retains;
    return none;
}

Index ProcessReader::setArgument(const CallRecord& record)
{
    auto& kernel = kernelFor(record['o']);
    const auto place = record['i'];
    if (place >= mostKernelArguments)
        return kernel.index;
    Argument argument;
    if (const auto* live = record['v'] ? m_memories.find(record['v']) : nullptr) {
        argument = {live->index, live->range, live->kernelsMayWrite(), false, !live->isKnown};
    } else if (record['h']) { // one that we did not see being made is the host's own, under system SVM
        const auto memory = m_memories.allocationAt(record['h']);
        argument = {memory, m_memories.addressed(), true, memory == none || m_trace.memories[memory].needsNoCommand};
    }
    kernel.arguments.resize(std::max<std::size_t>(kernel.arguments.size(), place + 1));
    if (std::exchange(kernel.arguments[place], argument) != argument && kernel.binding != touchesAnything)
        kernel.binding = none;
    return kernel.index;
}

Index ProcessReader::addToRecording(const CallRecord& record)
{
    const auto index = recordingFor(record['d']).index;
    if (record.info().action == Action::RecordOther) {
        m_trace.recordings[index].hasOthers = true;
        return none;
    }
    const auto& kernel = kernelFor(record['o']);
    m_trace.recordings[index].kernels.push_back(kernel.index);
    if (kernel.program != none)
        m_trace.programs[kernel.program].lastLaunch = static_cast<Index>(m_trace.calls.size() - 1);
    return kernel.index;
}

ProcessReader::LiveKernel& ProcessReader::kernelFor(Word handle)
{
    if (const auto found = m_kernels.find(handle); found != m_kernels.end())
        return found->second;
    return m_kernels[handle] = {
               .index = m_tables.addKernel("unknown kernel", 0), .program = none, .binding = touchesAnything};
}

ProcessReader::LiveRecording& ProcessReader::recordingFor(Word handle)
{
    const auto [entry, isNew] =
        m_recordings.try_emplace(handle, LiveRecording{static_cast<Index>(m_trace.recordings.size()), 0});
    if (isNew)
        m_trace.recordings.emplace_back();
    return entry->second;
}

} // namespace clscope::trace
