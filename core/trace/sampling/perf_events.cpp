#include "trace/sampling/perf_events.h"

#include "model/formatted.h"
#include "system/files.h"

#include <atomic>
#include <cstring>

#include <asm/perf_regs.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

namespace clscope::trace {
namespace {

/// As much as any user may lock for each processor.
constexpr std::size_t ringPages = 128;

/// Takes a record's fields in turn.
struct Fields {
    std::string_view rest;

    template <class Value>
    void operator()(Value& value)
    {
        rest.remove_prefix(rest.copy(reinterpret_cast<char*>(&value), sizeof value));
    }
    template <class... Values>
    void operator()(Values&... values)
    {
        ((*this)(values), ...);
    }
};

std::optional<PerfEvent> eventOf(const perf_event_header& header, std::string_view body)
{
    PerfEvent event;
    Fields read{body};
    Word size = 0;
    if (header.type == PERF_RECORD_SAMPLE) {
        Word abi = 0;
        read(event.pid, event.tid, event.time, abi);
        if (abi != PERF_SAMPLE_REGS_ABI_64)
            return {};
        read(event.registers, size);
        if (size > 0 && size < read.rest.size()) { // how much of it is filled comes last
            Fields{read.rest.substr(size)}(size);
            event.bytes = read.rest.substr(0, size);
        }
        return event;
    }
    Fields{body.substr(body.size() - sizeof(Word))}(event.time);
    if (header.type == PERF_RECORD_MMAP) {
        event.kind = PerfEvent::Kind::Mapping;
        read(event.pid, event.tid, event.start, event.size, event.offset);
        event.bytes = read.rest.substr(0, read.rest.find('\0'));
    } else if (header.type == PERF_RECORD_FORK) {
        event.kind = PerfEvent::Kind::Spawn;
        read(event.pid, event.parentPid, event.tid, event.parentTid);
    } else if (header.type == PERF_RECORD_COMM && header.misc & PERF_RECORD_MISC_COMM_EXEC) {
        event.kind = PerfEvent::Kind::Exec;
        read(event.pid, event.tid);
    } else {
        return {};
    }
    return event;
}

std::string problemOf(int error)
{
    const auto level = std::atoi(firstLine("/proc/sys/kernel/perf_event_paranoid").c_str());
    return "The host was not sampled, so its functions are not named. " +
           (level > 2 && error == EACCES
                ? formatted("To allow it: sudo sysctl kernel.perf_event_paranoid=2. It is {} here.", level)
                : formatted("The system says \"{}\". It needs kernel.perf_event_paranoid at 2 or less, and in a "
                            "container the capability PERFMON.",
                            std::strerror(error)));
}

perf_event_attr taskClock(Word periodMicroseconds)
{
    perf_event_attr clock{.type = PERF_TYPE_SOFTWARE, .size = sizeof clock, .config = PERF_COUNT_SW_TASK_CLOCK};
    clock.sample_period = 1000 * periodMicroseconds;
    return clock;
}

int openEvent(perf_event_attr& wanted, int processor)
{
    return static_cast<int>(::syscall(SYS_perf_event_open, &wanted, 0, processor, -1, PERF_FLAG_FD_CLOEXEC));
}

} // namespace

int PerfEvents::openForThisThread(Word microseconds)
{
    auto wanted = taskClock(microseconds);
    wanted.exclude_kernel = true;
    return openEvent(wanted, -1);
}

PerfEvents::PerfEvents()
{
    // Time in the kernel counts too, where we may see it.
    bool inKernel = true;
    int error = 0;
    for (int processor = 0; processor < ::get_nprocs_conf(); ++processor)
        if ((error = open(processor, inKernel)) == EACCES && std::exchange(inKernel, false))
            error = open(processor, false);
    if (m_rings.empty())
        m_problem = problemOf(error);
}

int PerfEvents::open(int processor, bool inKernel)
{
    auto wanted = taskClock(periodMicroseconds);
    wanted.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    wanted.sample_regs_user = 1 << PERF_REG_X86_BP | 1 << PERF_REG_X86_SP | 1 << PERF_REG_X86_IP;
    wanted.sample_stack_user = stackBytes;
    wanted.disabled = wanted.inherit = wanted.enable_on_exec = true; // so that we ourselves never are
    wanted.mmap = wanted.comm = wanted.comm_exec = wanted.task = wanted.sample_id_all = wanted.use_clockid = true;
    wanted.exclude_kernel = !inKernel;
    wanted.clockid = CLOCK_MONOTONIC_RAW;
    wanted.wakeup_events = 1;
    const auto descriptor = openEvent(wanted, processor);
    if (descriptor < 0)
        return errno;
    // Several tracers on one machine share the allowance.
    for (auto pages = ringPages; pages * page > 2 * Word{stackBytes}; pages /= 2)
        if (void* ring = ::mmap(nullptr, (pages + 1) * page, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
            ring != MAP_FAILED) {
            m_descriptors.push_back({descriptor, POLLIN});
            m_rings.emplace_back(static_cast<char*>(ring), (pages + 1) * page);
            return 0;
        }
    const int error = errno;
    ::close(descriptor);
    return error;
}

PerfEvents::~PerfEvents()
{
    for (const auto& ring : m_rings)
        ::munmap(ring.data(), ring.size());
    for (const auto& one : m_descriptors)
        ::close(one.fd);
}

void PerfEvents::wait(int milliseconds)
{
    ::poll(m_descriptors.data(), m_descriptors.size(), milliseconds);
}

std::vector<PerfEvent> PerfEvents::take()
{
    std::vector<PerfEvent> events;
    std::string wrapped;
    for (const auto& ring : m_rings) {
        auto& control = *reinterpret_cast<perf_event_mmap_page*>(ring.data());
        const std::string_view data(ring.data() + page, ring.size() - page);
        const auto end = std::atomic_ref(control.data_head).load(std::memory_order_acquire);
        for (auto at = control.data_tail; at < end;) {
            perf_event_header header{};
            Fields{data.substr(at % data.size())}(header);
            auto record = data.substr(at % data.size(), header.size);
            if (record.size() < header.size)
                record = wrapped.assign(record).append(data.substr(0, header.size - record.size()));
            if (auto event = eventOf(header, record.substr(sizeof header)))
                events.push_back(std::move(*event));
            at += header.size;
        }
        std::atomic_ref(control.data_tail).store(end, std::memory_order_release);
    }
    std::ranges::stable_sort(events, {}, &PerfEvent::time);
    return events;
}

} // namespace clscope::trace
