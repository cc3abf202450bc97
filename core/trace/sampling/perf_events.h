// The kernel's samples of the programs that this process starts next, and of their threads and children.
#pragma once

#include "trace/read/trace.h"

#include <poll.h>

namespace clscope::trace {

struct Registers {
    Word base = 0; ///< 0 if it is not known
    Word stack = 0;
    Word instruction = 0;
};

struct PerfEvent {
    enum class Kind { Sample, Mapping, Spawn, Exec } kind{};
    Word time = 0;
    std::uint32_t pid = 0;
    std::uint32_t tid = 0;
    // A sample's.
    Registers registers;
    std::string bytes; ///< from the stack pointer on; or a mapping's path
    // A mapping's, of code.
    Word start = 0, size = 0, offset = 0;
    // A spawn's.
    std::uint32_t parentPid = 0, parentTid = 0;
};

class PerfEvents {
public:
    /// Of a thread's processor time. It is in step with no timer of the usual rates.
    static constexpr std::uint32_t periodMicroseconds = 3989;
    static constexpr std::uint32_t stackBytes = 16 * KiB;

    PerfEvents();
    ~PerfEvents();
    PerfEvents(const PerfEvents&) = delete;
    PerfEvents& operator=(const PerfEvents&) = delete;

    /// A clock that costs what ours do, and whose samples go nowhere. Returns its descriptor, or -1.
    static int openForThisThread(Word microseconds);

    /// Why there will be none, and what to do about it; or empty.
    const std::string& problem() const { return m_problem; }
    /// Until the next sample, or for this long.
    void wait(int milliseconds);
    /// In order of time.
    std::vector<PerfEvent> take();

private:
    /// The errno, or 0.
    int open(int processor, bool inKernel);

    std::vector<pollfd> m_descriptors;
    std::vector<std::span<char>> m_rings;
    std::string m_problem;
};

} // namespace clscope::trace
