// What a program's threads do on the host. It is never interrupted: the kernel samples the threads that compute, and
// /proc tells of those that are blocked.
#pragma once

#include "trace/sampling/sampled_process.h"

namespace clscope::trace {

class HostSampler {
public:
    /// Before the program is started.
    explicit HostSampler(Binaries& binaries) : m_binaries(binaries) {}

    const std::string& problem() const { return m_events.problem(); }
    /// Blocked threads are looked at only once they are named here, for most are idle workers.
    void watch(std::uint32_t tid) { addOnce(m_watched, tid); }
    /// Waits a few milliseconds, and takes what has come. Unless it `keeps` them, it only follows the processes.
    void step(bool keeps);
    void write(const std::function<void(NoteKind, const NoteWords&, std::string_view)>& note) const;

private:
    void take(const PerfEvent& event, bool keeps);
    void lookAtBlocked();
    void add(const PerfEvent& sample, HostState state, Word microseconds);

    Binaries& m_binaries;
    PerfEvents m_events;
    std::map<std::uint32_t, SampledProcess> m_processes;
    std::unordered_map<std::uint32_t, std::uint32_t> m_pids; ///< by thread
    std::vector<std::uint32_t> m_watched;
    Word m_lookedAt = now();
    Word m_lookTook = 0;
    SampledPlaces m_places;
    std::vector<StackRecord> m_stacks;
    std::unordered_map<Word, std::uint32_t> m_stackNumbers;
    std::vector<SampleRecord> m_samples;
    std::vector<SpawnRecord> m_spawns;
    Word m_thinning = 1; ///< one sample is kept of so many
    Word m_seen = 0;
};

} // namespace clscope::trace
