// The ProcessReader's calls that enqueue: what each command does, and by which route.
#include "trace/read/process_reader.h"

namespace clscope::trace {
namespace {

constexpr Word mapRead = 1 << 0;
constexpr Word mapWrite = 1 << 1;
constexpr Word mapInvalidates = 1 << 2;
constexpr Word migrationDiscards = 1 << 1;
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

void ProcessReader::use(Index memory, Index command)
{
    if (memory == none)
        return;
    auto& used = m_trace.memories[memory];
    used.lastUse = m_trace.commands[command].call;
    if (used.parent != none) {
        auto& parent = m_trace.memories[used.parent];
        parent.firstUse = std::min(parent.firstUse, parent.lastUse = used.lastUse);
    }
    if (used.firstUse == none) {
        used.firstUse = used.lastUse;
        m_trace.commands[command].firstUse = true;
    }
}

Work ProcessReader::workOf(const CallRecord& record, Index command)
{
    Work work{.function = record.function(),
              .blocking = record.head().blocking != 0,
              .image = record['p'] != 0,
              .bytes = std::min(largestTransfer, record['z'] | record['r'] | record['p'])};
    auto& made = m_trace.commands[command];
    switch (record.info().action) {
    case Action::Launch: launch(record, work, command); break;
    case Action::Marker: break;
    case Action::Replay:
        work.kind = WorkKind::Replay;
        work.kernel = recordingFor(record['o']).index;
        [[fallthrough]];
    case Action::FreeSvmLater:
    case Action::OtherCommand: made.data = bindingOfOther(record); break;
    default: {
        const auto move = moveOf(record, work, command);
        made.moves = made.data != touchesAnything;
        if (made.moves) {
            made.data = static_cast<Index>(m_trace.moves.size());
            m_trace.moves.push_back(move);
        }
    }
    }
    return work;
}

Move ProcessReader::moveOf(const CallRecord& record, Work& work, Index command)
{
    const auto action = record.info().action;
    Move move{.host = record['h'], .hashes = {record['H'], record['W']}, .leavesGaps = record.head().liesApart != 0};
    const auto rangeOf = [&](Word handle, bool hasOffset) {
        const auto* live = handle ? m_memories.find(handle) : nullptr;
        if (!live) // an address; the host may see it
            return handle ? (move.host = handle, m_memories.addressed()) : Range();
        use(live->index, command);
        if (!live->isKnown)
            m_trace.commands[command].data = touchesAnything;
        if (!live->range.exact) // the same bytes, sent through two such views, may go to two places
            move.hashes = {};
        if (m_trace.memories[live->index].image && record['p'] == live->range.size) // so the region is all of it
            return live->range;
        return live->part(record['a'], hasOffset && record.has('a') ? record['z'] : 0);
    };
    for (const char letter : {'s', 'd', 'h'})
        if (const auto allocation = m_memories.allocationAt(record[letter]); allocation != none)
            m_trace.memories[allocation].lastUse = m_trace.commands[command].call;
    // Of a copy, the record has only where it goes. A buffer that is copied to an image is its object.
    move.source = rangeOf(record['s'] | record['o'], action != Action::Copy);
    move.target = rangeOf(record['d'], true);

    switch (action) {
    case Action::Write: makeTransfer(work, Direction::Upload, directRoute(m_memories.kindOf(record['h']))); break;
    case Action::Read: makeTransfer(work, Direction::Download, directRoute(m_memories.kindOf(record['h']))); break;
    case Action::Copy: makeTransfer(work, Direction::Copy, Route::Device); break;
    case Action::CopyAddresses: copyAddresses(record, work, move); break;
    case Action::Fill: work.kind = WorkKind::Fill; break;
    case Action::Map: map(record, work, move, m_trace.commands[command].call); break;
    default: unmap(record, work, move);
    }
    return move;
}

void ProcessReader::launch(const CallRecord& record, Work& work, Index command)
{
    auto& kernel = kernelFor(record['o']);
    work.kind = WorkKind::Kernel;
    work.kernel = kernel.index;
    work.dimensions = static_cast<std::uint8_t>(record.head().dimensions);
    for (unsigned i = 0; i < work.dimensions; ++i) {
        work.global[i] = record.workSize(i).global;
        work.local[i] = static_cast<std::uint16_t>(record.workSize(i).local);
    }
    if (kernel.program != none)
        m_trace.programs[kernel.program].lastLaunch = m_trace.commands[command].call;
    for (const auto& argument : kernel.arguments)
        use(argument.memory, command);
    if (kernel.binding == none)
        kernel.binding = bindingOf(kernel);
    m_trace.commands[command].data = kernel.binding;
    m_trace.commands[command].repeatsValues = record.head().repeatsValues;
    m_trace.commands[command].shifts = record.head().liesApart;
    m_trace.commands[command].onlyShifts = record.head().onlyShifts;
}

Index ProcessReader::bindingOf(const LiveKernel& kernel)
{
    Binding binding{.reachesHost = kernel.followsPointers,
                    .prints = (kernel.flags & kernelPrints) != 0,
                    .keepsVariables = (kernel.flags & kernelKeepsVariables) != 0};
    for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
        const auto& argument = kernel.arguments[i];
        binding.reachesHost |= argument.reachesHost;
        binding.unknown |= argument.unknown;
        if (argument.range.memory == none)
            continue;
        binding.reads.push_back(argument.range);
        const bool isConst =
            i < 64 && kernel.constArguments >> i & 1 && !m_trace.memories[argument.range.memory].byAddress;
        if (argument.kernelsMayWrite && !isConst)
            binding.writes.push_back(argument.range);
        m_trace.memories[argument.range.memory].restsOnConst |= argument.kernelsMayWrite && isConst;
    }
    return m_tables.add(binding);
}

/// Only a migration is understood. One that discards the contents is how memory pools make a driver allocate.
Index ProcessReader::bindingOfOther(const CallRecord& record)
{
    if (!contains(std::array{Function::clEnqueueMigrateMemObjects, Function::clEnqueueSVMMigrateMem},
                  record.function()) ||
        !record.has('f'))
        return touchesAnything;
    if (!(record['f'] & migrationDiscards))
        return touchesNothing;
    const auto* live = m_memories.find(record['d']);
    if (!live || !live->isKnown)
        return touchesAnything;
    const auto& memory = m_trace.memories[live->range.memory];
    if (memory.firstUse == none && !memory.copiesHost && !memory.needsNoCommand)
        return touchesNothing;
    return m_tables.add(Binding{.reads = {live->range}, .writes = {live->range}});
}

void ProcessReader::copyAddresses(const CallRecord& record, Work& work, Move& move) const
{
    const auto onDevice = [&](char letter) { return m_memories.kindOf(record[letter]) >= AddressKind::Svm; };
    const auto direction = onDevice('s') == onDevice('d') ? Direction::Copy
                           : onDevice('d')                ? Direction::Upload
                                                          : Direction::Download;
    makeTransfer(work, direction, work.function == Function::clEnqueueSVMMemcpy ? Route::Svm : Route::Usm);
    move.host = record[direction == Direction::Upload ? 's' : 'd'];
}

// Mapping brings data to the host, unless it invalidates. Unmapping what was mapped to write sends it back.

void ProcessReader::map(const CallRecord& record, Work& work, Move& move, Index call)
{
    const auto* memory = m_memories.find(record['s']);
    const bool pinned = memory && memory->isPinned();
    move.host = record.has('R') ? record.returned() : record['h'];
    move.source = memory ? move.source : m_memories.addressed();
    m_memories.map(move.host,
                   {work.bytes, (record['f'] & (mapWrite | mapInvalidates)) != 0, pinned, move.source, call});
    if (record['f'] & (mapRead | mapWrite))
        makeTransfer(work, Direction::Download, mappedRoute(record, pinned));
    work.mapsToWrite = (record['f'] & (mapRead | mapWrite)) == mapWrite;
}

void ProcessReader::unmap(const CallRecord& record, Work& work, Move& move)
{
    const auto mapping = m_memories.unmap(record['h']);
    move.host = 0;
    if (!mapping)
        return;
    move.map = mapping->call;
    move.target = mapping->writes ? mapping->range : Range();
    if (!mapping->writes)
        return;
    work.bytes = mapping->size;
    makeTransfer(work, Direction::Upload, mappedRoute(record, mapping->pinned));
}

} // namespace clscope::trace
