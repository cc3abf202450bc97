// Keeping a CPU driver's workers from sharing a processor.
#pragma once

#include <map>

#include <sched.h>

namespace clscope {

/// While it lives, each thread but the caller and the process's first has one of the caller's processors, in turn. So a
/// driver's workers, which are made in a row, get one each. Threads that have an affinity of their own keep it.
class PinnedThreads {
public:
    PinnedThreads();
    ~PinnedThreads();
    PinnedThreads(const PinnedThreads&) = delete;
    PinnedThreads& operator=(const PinnedThreads&) = delete;

private:
    cpu_set_t m_allowed{};
    std::map<pid_t, bool> m_wasPinned; ///< by thread
};

/// Those that the calling thread may run on.
unsigned allowedProcessors();

} // namespace clscope
