#include "system/pinned_threads.h"

#include "system/affinity.h"

#include <vector>

#include <unistd.h>

namespace clscope {
namespace {

std::set<pid_t> otherThreads()
{
    auto threads = ownThreads();
    threads.erase(::gettid());
    threads.erase(::getpid()); // the first thread's affinity is read as the process's
    return threads;
}

void confine(pid_t thread, const std::vector<int>& processors)
{
    cpu_set_t allowed{};
    for (const int processor : processors)
        CPU_SET(processor, &allowed);
    ::sched_setaffinity(thread, sizeof allowed, &allowed);
}

} // namespace

PinnedThreads::PinnedThreads(Pinning pinning) : m_allowed(affinityOf(0))
{
    const int callers = pinning == Pinning::AwayFromCaller ? ::sched_getcpu() : -1;
    std::vector<int> free;
    for (int processor = 0; processor < CPU_SETSIZE; ++processor)
        if (CPU_ISSET(processor, &m_allowed) && processor != callers)
            free.push_back(processor);
    std::size_t turn = 0;
    for (const auto thread : otherThreads())
        if (const auto own = affinityOf(thread); free.empty() || !CPU_EQUAL(&own, &m_allowed))
            m_leftAlone.insert(thread);
        else
            confine(thread, pinning == Pinning::OneEach ? std::vector{free[turn++ % free.size()]} : free);
    if (callers >= 0)
        confine(0, {callers});
}

PinnedThreads::~PinnedThreads()
{
    ::sched_setaffinity(0, sizeof m_allowed, &m_allowed);
    // Also those that were made since, which have inherited their maker's processors.
    for (const auto thread : otherThreads())
        if (!m_leftAlone.contains(thread))
            ::sched_setaffinity(thread, sizeof m_allowed, &m_allowed);
}

unsigned allowedProcessors()
{
    const auto allowed = affinityOf(0);
    return static_cast<unsigned>(CPU_COUNT(&allowed));
}

} // namespace clscope
