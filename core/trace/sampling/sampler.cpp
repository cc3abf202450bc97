#include "trace/sampling/sampler.h"

#include "model/formatted.h"
#include "system/files.h"

#include <random>

#include <sys/syscall.h>

namespace clscope::trace {
namespace {

constexpr int stepMilliseconds = 10;
/// Looking at blocked threads may take this share of the time.
constexpr Word restPerLook = 200;
constexpr std::size_t mostSamples = 1 << 21;
constexpr Word mostMicroseconds = (1 << 24) - 1;

HostState stateIn(long call, Word first, Word second)
{
    if (contains(std::array<long, 3>{SYS_nanosleep, SYS_clock_nanosleep, SYS_pause}, call) ||
        ((call == SYS_select || call == SYS_pselect6) && first == 0) ||
        ((call == SYS_poll || call == SYS_ppoll) && second == 0))
        return HostState::Sleeping;
    return contains(std::array<long, 5>{SYS_futex, SYS_wait4, SYS_waitid, SYS_rt_sigtimedwait, SYS_rt_sigsuspend}, call)
               ? HostState::Waiting
               : HostState::InputOutput;
}

template <class Record>
std::string_view bytesOf(const std::vector<Record>& records)
{
    return {reinterpret_cast<const char*>(records.data()), records.size() * sizeof(Record)};
}

} // namespace

void HostSampler::add(const PerfEvent& sample, HostState state, Word microseconds)
{
    if (++m_seen * 0x9e3779b97f4a7c15 > ~Word{0} / m_thinning)
        return;
    std::uint32_t stack = 0;
    const auto places = m_processes[sample.pid].stackOf(sample, m_places);
    for (auto place = places.rbegin(); place != places.rend(); ++place) {
        const auto [entry, isNew] = m_stackNumbers.try_emplace(Word{stack} << 32 | *place, m_stacks.size() + 1);
        if (isNew)
            m_stacks.push_back({stack, *place});
        stack = entry->second;
    }
    const auto weight = [](Word time) { return static_cast<std::uint32_t>(std::min(time, mostMicroseconds)); };
    m_samples.push_back({sample.time, sample.pid, sample.tid, stack, weight(microseconds * m_thinning),
                         static_cast<std::uint32_t>(state)});
    if (m_samples.size() < mostSamples)
        return;
    m_thinning *= 2;
    std::erase_if(m_samples, [random = std::mt19937(m_seen)](const SampleRecord&) mutable { return random() % 2; });
    for (auto& one : m_samples)
        one.microseconds = weight(Word{2} * one.microseconds);
}

void HostSampler::take(const PerfEvent& event, bool keeps)
{
    m_pids[event.tid] = event.pid;
    switch (event.kind) {
    case PerfEvent::Kind::Exec: m_processes[event.pid] = {}; break;
    case PerfEvent::Kind::Mapping: m_processes[event.pid].map(m_binaries[event.bytes], event); break;
    case PerfEvent::Kind::Spawn:
        if (event.pid != event.parentPid)
            m_processes[event.pid] = m_processes[event.parentPid];
        if (m_spawns.size() < mostSamples)
            m_spawns.push_back({event.time, event.tid, event.parentTid});
        break;
    case PerfEvent::Kind::Sample:
        if (keeps)
            add(event, HostState::Computing, PerfEvents::periodMicroseconds);
    }
}

void HostSampler::lookAtBlocked()
{
    const Word start = now();
    if (start - m_lookedAt < std::max(Word{900'000} * stepMilliseconds, restPerLook * m_lookTook))
        return;
    const Word microseconds = (start - std::exchange(m_lookedAt, start)) / 1000;
    std::erase_if(m_watched, [&](std::uint32_t tid) {
        // "running"; or its system call, that call's arguments, and the stack pointer and the instruction.
        const auto file = formatted("/proc/{}/syscall", tid);
        const auto blocked = firstLine(file);
        const auto fields =
            mapped(words(blocked), [](const std::string& field) { return std::strtoull(field.c_str(), nullptr, 0); });
        if (fields.size() >= 3 && fields.back() != 0 && m_pids.contains(tid)) {
            PerfEvent sample{
                .time = now(), .pid = m_pids[tid], .tid = tid, .registers = {0, fields.end()[-2], fields.back()}};
            sample.bytes = ForeignMemory(sample.pid).bytesAt(sample.registers.stack, PerfEvents::stackBytes);
            if (firstLine(file) == blocked) // or else the time and the stack may be of what it did next
                add(sample, stateIn(static_cast<long>(fields[0]), fields[1], fields[2]), microseconds);
        }
        return fields.empty();
    });
    m_lookTook = std::min(now() - start, 2 * m_lookTook + 20'000); // once, it may have had to read a library
}

void HostSampler::step(bool keeps)
{
    // Python's frames are not in a sample, and must be read before they change.
    if (keeps && std::ranges::any_of(m_processes, [](const auto& entry) { return entry.second.runsPython(); }))
        m_events.wait(stepMilliseconds);
    else
        ::poll(nullptr, 0, stepMilliseconds);
    for (const auto& event : m_events.take())
        take(event, keeps);
    if (keeps)
        lookAtBlocked();
    else
        m_lookedAt = now();
}

void HostSampler::write(const std::function<void(NoteKind, const NoteWords&, std::string_view)>& note) const
{
    for (std::size_t place = 0; place < m_places.size(); ++place)
        for (const auto& frame : m_places.framesOf(place))
            note(NoteKind::Place, {0, place, frame.line}, frame.stored());
    note(NoteKind::Stacks, {}, bytesOf(m_stacks));
    note(NoteKind::Spawns, {}, bytesOf(m_spawns));
    note(NoteKind::Samples, {}, bytesOf(m_samples));
}

} // namespace clscope::trace
