#include "system/pinned_threads.h"

#include "model/text.h"
#include "system/files.h"

#include <set>

#include <unistd.h>

namespace clscope {
namespace {

cpu_set_t affinityOf(pid_t thread)
{
    cpu_set_t allowed{};
    ::sched_getaffinity(thread, sizeof allowed, &allowed);
    return allowed;
}

std::set<pid_t> otherThreads()
{
    std::set<pid_t> threads;
    for (const auto& name : namesIn("/proc/self/task"))
        threads.insert(std::stoi(name));
    threads.erase(::gettid());
    threads.erase(::getpid()); // the first thread's affinity is read as the process's
    return threads;
}

} // namespace

PinnedThreads::PinnedThreads() : m_allowed(affinityOf(0))
{
    std::vector<int> processors;
    for (int processor = 0; processor < CPU_SETSIZE; ++processor)
        if (CPU_ISSET(processor, &m_allowed))
            processors.push_back(processor);
    std::size_t turn = 0;
    for (const auto thread : otherThreads()) {
        const auto own = affinityOf(thread);
        if (!(m_wasPinned[thread] = !processors.empty() && CPU_EQUAL(&own, &m_allowed)))
            continue;
        cpu_set_t one{};
        CPU_SET(processors[turn++ % processors.size()], &one);
        ::sched_setaffinity(thread, sizeof one, &one);
    }
}

PinnedThreads::~PinnedThreads()
{
    // A thread that a pinned one has made since has inherited its processor.
    for (const auto thread : otherThreads())
        if (const auto known = m_wasPinned.find(thread); known == m_wasPinned.end() || known->second)
            ::sched_setaffinity(thread, sizeof m_allowed, &m_allowed);
}

unsigned allowedProcessors()
{
    const auto allowed = affinityOf(0);
    return static_cast<unsigned>(CPU_COUNT(&allowed));
}

} // namespace clscope
