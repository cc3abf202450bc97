// The ProcessReader's calls that enqueue: what each command does, and by which route.
#include "trace/read/process_reader.h"

namespace clscope::trace {
namespace {

constexpr Word mapRead = 1 << 0;
constexpr Word mapWrites = 1 << 1 | 1 << 2;
/// PoCL 3's event for a command buffer is that of a marker after it, and says nothing of its length.
constexpr Time shortestReplay = 1500;
constexpr Bytes largestTransfer = 1024 * GiB;

void makeTransfer(Work& work, Direction direction, Route route)
{
    work.kind = WorkKind::Transfer;
    work.direction = direction;
    work.route = route;
}

Route directRoute(AddressKind host)
{
    return std::array{Route::PagedDirect, Route::PinnedDirect, Route::Svm, Route::Usm}[static_cast<std::size_t>(host)];
}

Route mappedRoute(const CallRecord& record, bool pinned)
{
    const bool ofObject = record['s'] || record['d'];
    return !ofObject ? Route::SvmMapped : pinned ? Route::PinnedMapped : Route::PagedMapped;
}

} // namespace

Index ProcessReader::addCommand(const CallRecord& record, Index call)
{
    const bool replays = record.info().action == Action::Replay;
    const auto queue = queueFor(replays && !record['q'] ? recordingFor(record['o']).queue : record['q']);
    const auto index = static_cast<Index>(m_trace.commands.size());
    const Time end = m_trace.calls[call].end;
    m_trace.commands.push_back({.start = end, .queue = queue, .end = end, .call = call});
    m_trace.commands[index].work = m_tables.add(workOf(record, index));

    noteAwaited(record, call);
    const auto part = record.command();
    if (part.event)
        m_events[part.event] = {call};
    if (part.duration < 0) {
        m_trace.failedCommands.emplace_back(call, static_cast<int>(std::max<Time>(part.duration, INT16_MIN)));
    } else if (part.queued && !(replays && part.duration < shortestReplay)) {
        auto* queueTimes = m_tables.detail == Detail::Full ? &m_trace.queueTimes : nullptr;
        if (!m_clocks.try_emplace(queue, m_trace, queueTimes).first->second.add(index, part))
            ++m_tables.impossibleTimes;
    }
    return index;
}

LiveMemory* ProcessReader::use(Word handle, Index command)
{
    auto* live = handle ? m_memories.find(handle) : nullptr;
    if (live && m_trace.memories[live->index].firstUse == none) {
        m_trace.memories[live->index].firstUse = m_trace.commands[command].call;
        m_trace.commands[command].firstUse = true;
    }
    if (live)
        m_trace.memories[live->index].lastUse = m_trace.commands[command].call;
    return live;
}

Work ProcessReader::workOf(const CallRecord& record, Index command)
{
    const auto action = record.info().action;
    Work work{.function = static_cast<Function>(record.head().kind),
              .blocking = record.head().blocking != 0,
              .image = record['p'] != 0,
              .bytes = std::min(largestTransfer, record['z'] | record['r'] | record['p'])};
    const auto* source = use(record['s'], command);
    auto* destination = use(record['d'], command);
    if (destination && action != Action::Write)
        destination->holds.clear();

    switch (action) {
    case Action::Launch: launch(record, work, command); break;
    case Action::Replay:
        work.kind = WorkKind::Replay;
        work.kernel = recordingFor(record['o']).index;
        m_memories.forgetContents();
        break;
    case Action::Write:
        makeTransfer(work, Direction::Upload, directRoute(m_memories.kindOf(record['h'])));
        if (destination)
            m_memories.upload(*destination, record, command);
        break;
    case Action::Read: makeTransfer(work, Direction::Download, directRoute(m_memories.kindOf(record['h']))); break;
    case Action::Copy: makeTransfer(work, Direction::Copy, Route::Device); break;
    case Action::CopyAddresses: copyAddresses(record, work); break;
    case Action::Fill: work.kind = WorkKind::Fill; break;
    case Action::Map: map(record, work, source); break;
    case Action::Unmap: unmap(record, work); break;
    case Action::OtherCommand: m_memories.forgetContents(); break;
    default: break;
    }
    return work;
}

void ProcessReader::launch(const CallRecord& record, Work& work, Index command)
{
    const auto& kernel = kernelFor(record['o']);
    work.kind = WorkKind::Kernel;
    work.kernel = kernel.name;
    work.dimensions = static_cast<std::uint8_t>(record.head().dimensions);
    for (unsigned i = 0; i < work.dimensions; ++i) {
        work.global[i] = record.workSize(i).global;
        work.local[i] = static_cast<std::uint16_t>(record.workSize(i).local);
    }
    if (kernel.program != none)
        m_trace.programs[kernel.program].launched = true;
    for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
        const bool isConst = i < 64 && kernel.constArguments >> i & 1;
        if (auto* memory = use(kernel.arguments[i], command); memory && memory->kernelsMayWrite() && !isConst)
            memory->holds.clear();
    }
}

void ProcessReader::copyAddresses(const CallRecord& record, Work& work) const
{
    const auto onDevice = [&](char letter) { return m_memories.kindOf(record[letter]) >= AddressKind::Svm; };
    const auto direction = onDevice('s') == onDevice('d') ? Direction::Copy
                           : onDevice('d')                ? Direction::Upload
                                                          : Direction::Download;
    makeTransfer(work, direction, work.function == Function::clEnqueueSVMMemcpy ? Route::Svm : Route::Usm);
}

// Mapping to read brings data to the host, and unmapping what was mapped to write sends it back.

void ProcessReader::map(const CallRecord& record, Work& work, const LiveMemory* memory)
{
    const bool pinned = memory && memory->isPinned();
    const Word address = record.info().returns == Returns::Handle ? record.returned() : record['h'];
    m_memories.map(address, {work.bytes, (record['f'] & mapWrites) != 0, pinned});
    if (record['f'] & mapRead)
        makeTransfer(work, Direction::Download, mappedRoute(record, pinned));
}

void ProcessReader::unmap(const CallRecord& record, Work& work)
{
    const auto mapping = m_memories.unmap(record['h']);
    if (!mapping || !mapping->writes)
        return;
    work.bytes = mapping->size;
    makeTransfer(work, Direction::Upload, mappedRoute(record, mapping->pinned));
}

} // namespace clscope::trace
