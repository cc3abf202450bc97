// Keeping a CPU driver's workers from sharing a processor.
#pragma once

#include <set>

#include <sched.h>

namespace clscope {

enum class Pinning {
    OneEach,        ///< in turn, so that a driver's workers, which are made in a row, get different ones
    AwayFromCaller, ///< which keeps the one that it is on
};

/// While it lives, the process's other threads have only some of the caller's processors. Its first thread is left
/// alone, and so are those that have an affinity of their own. The thread that makes it must also destroy it.
class PinnedThreads {
public:
    explicit PinnedThreads(Pinning pinning);
    ~PinnedThreads();
    PinnedThreads(const PinnedThreads&) = delete;
    PinnedThreads& operator=(const PinnedThreads&) = delete;

private:
    cpu_set_t m_allowed;
    std::set<pid_t> m_leftAlone;
};

/// Those that the calling thread may run on.
unsigned allowedProcessors();

} // namespace clscope
