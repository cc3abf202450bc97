// A user's kernel at one size: its buffers, and what each configuration makes of them.
#pragma once

#include "kernel/launch/launch.h"

namespace clscope {

/// An output, and how it came about. Configurations that agree share one.
struct Witness {
    std::string title; ///< of what it came from
    std::vector<OwnBuffer::Output> outputs;
    double tolerance = 0;
    std::size_t group = 0;             ///< the place of the first configuration that gave it
    std::optional<std::uint32_t> hash; ///< once a configuration has given it
};

class OwnProblem {
public:
    /// Kept from one trial to the next while there is room, for filling buffers takes longer than most launches.
    static OwnProblem& at(DeviceBench& bench, const std::shared_ptr<const KernelSetup>& setup, Bytes size);
    OwnProblem(DeviceBench& bench, std::shared_ptr<const KernelSetup> setup, Bytes size);

    const std::vector<OwnBuffer*>& buffers() const { return m_buffers; }
    bool hasManyConfigurations() const { return m_hasMany; }
    OwnLaunch launchOf(const Configuration& configuration) const;
    /// Runs the configuration, checks its bounds, and has the buffers expect the output that it agrees with. `earlier`
    /// names a configuration for each output that has been seen. Throws Mismatch if the user has said otherwise.
    const Witness& judge(const Configuration& configuration, const Strings& earlier);
    /// Runs it with no regard to its output: in steps that a watchdog allows, and within its bounds. Returns a launch's
    /// seconds. Throws Skipped or Mismatch.
    double tryOut(const Configuration& configuration) { return tryOut(*m_setup, configuration, m_byName); }
    /// The same, and then a hash of whatever it has written.
    std::uint32_t hashAfterTrying(const Configuration& configuration);
    /// What it has had to assume so far.
    Notes notes(const Witness& witness) const;
    void restore() const;
    /// Throws Mismatch.
    void check(const Witness& witness, bool whole) const;

private:
    /// Returns a launch's seconds.
    double tryOut(const KernelSetup& setup, const Configuration& configuration, const OwnBuffers& buffers);
    /// The same before any output is known. A kernel that changes nothing, as a clamp may, gets a wider range of
    /// floats.
    void tryOutFirst(const KernelSetup& setup, const Configuration& configuration, const OwnBuffers& buffers);
    void expectGroupsOf(const OwnLaunch& launch) const;
    double run(const OwnLaunch& launch) const;
    Witness witnessOfBuffers(const std::string& title) const;
    Witness statedWitness();
    std::uint32_t hashOfAdopted() const;
    void expect(const Witness& witness) const;
    std::shared_ptr<Witness> witnessFor(const Configuration& configuration);
    void dump(const Configuration& configuration, bool first);

    DeviceBench& m_bench;
    std::shared_ptr<const KernelSetup> m_setup;
    std::vector<Configuration> m_configurations;
    KernelSignature m_signature;
    Bytes m_bytes;
    Numbers m_size;
    OwnBuffers m_byName;
    std::vector<OwnBuffer*> m_buffers;
    std::vector<std::shared_ptr<Witness>> m_witnesses;
    std::map<std::string, std::shared_ptr<Witness>> m_judged;
    bool m_hasMany;
    double m_ownSeconds = 0; ///< of a captured launch, as the program made it
    bool m_grown = false;
    bool m_drawsWidely = false;
    std::size_t m_dumps = 0;
};

} // namespace clscope
