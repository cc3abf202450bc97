#include "system/pinned_threads.h"

#include "system/affinity.h"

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
            confine(thread, setOf(pinning == Pinning::OneEach ? std::vector{free[turn++ % free.size()]} : free));
    if (callers >= 0)
        confine(0, setOf({callers}));
}

PinnedThreads::~PinnedThreads()
{
    confine(0, m_allowed);
    // Also those that were made since, which have inherited their maker's processors.
    for (const auto thread : otherThreads())
        if (!m_leftAlone.contains(thread))
            confine(thread, m_allowed);
}

unsigned allowedProcessors()
{
    const auto allowed = affinityOf(0);
    return static_cast<unsigned>(CPU_COUNT(&allowed));
}

} // namespace clscope
