// What the recorder keeps for each thread, and for the process.
#pragma once

#include "trace/format/call_clock.h"
#include "trace/recorder/call_sites.h"
#include "trace/recorder/hashes.h"
#include "trace/recorder/launch_values.h"
#include "trace/recorder/output.h"

#include <cerrno>

#include <pthread.h>

namespace clscope::recorder {

/// One that did not block, until the next wait.
struct AwaitedDownload {
    Word* hashes;
    std::shared_ptr<void> block; ///< keeps them mapped
    std::uint32_t site;
    Word queue, event;
    HostData data;
    Word looksBefore;
};

/// A call's whole record, to which later calls that are the same can refer.
struct Original {
    Word position : 47 = 0;      ///< in the thread's output
    Word followsClosely : 1 = 0; ///< on the last call that was timed
    Word uses : 16 = 0;
};
inline constexpr unsigned originalsBits = 12;

struct Thread {
    Output output;
    CallSites sites;
    CallClock clock;
    LaunchValues launchValues;
    std::vector<AwaitedDownload> downloads;
    std::vector<std::pair<const void*, Word>> ranges; ///< that are open: each one's domain and number
    unsigned depth = 0;                               ///< of OpenCL calls under way
    std::uint64_t pollingSince = 0;
    std::uint64_t longWaitEnd = 0;
    std::uint64_t waitEnd = 0; ///< of its last wait, if it has enqueued nothing since
    std::uint64_t callEnd = 0;
    std::uint64_t measuredAt = 0; ///< when its processor time was last read
    std::uint64_t processorTimeThen = 0;
    std::uint64_t random = now() | 1;
    bool takesShortPaths = false;
    std::array<Original, 1 << originalsBits> originals; ///< by a hash of the call
};

Thread& thisThread();
/// In place of _exit.
[[noreturn]] void exitAtOnce(int status);

/// Rises in the child of a fork.
extern std::atomic<unsigned> generation;

/// The process's one object of a type. It is never destroyed, for programs call OpenCL from their exit handlers.
/// The child of a fork gets a new one, because another thread may have held a lock of the old.
template <class State>
State& ofProcess()
{
    struct Made {
        unsigned madeIn;
        State state;
    };
    static std::atomic<Made*> current{nullptr};
    auto* made = current.load(std::memory_order_acquire);
    if (made && made->madeIn == generation.load(std::memory_order_relaxed))
        return made->state;
    auto* fresh = new Made{generation};
    if (current.compare_exchange_strong(made, fresh))
        return fresh->state;
    delete fresh;
    return made->state;
}

/// Our system calls must neither show in the program's errno, nor be where its thread is cancelled.
class Unnoticed {
public:
    Unnoticed() { ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &m_cancelling); }
    ~Unnoticed()
    {
        ::pthread_setcancelstate(m_cancelling, nullptr);
        errno = m_error;
    }
    Unnoticed(const Unnoticed&) = delete;
    Unnoticed& operator=(const Unnoticed&) = delete;

private:
    int m_error = errno;
    int m_cancelling = 0;
};

} // namespace clscope::recorder
