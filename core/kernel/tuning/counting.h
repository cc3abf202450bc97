// What the simulator adds to a run of a user's kernel: guesses that fit it, and the bytes that each launch moves.
#pragma once

#include "kernel/counts/counts.h"
#include "model/run.h"

namespace clscope {

class Counting {
public:
    /// For the kernel in this place of the run's plan.
    explicit Counting(std::size_t kernel) : m_kernel(kernel) {}

    bool needsTheSignature() const { return !m_wasInspected; }
    /// None if it does not build.
    void takeSignatures(const Run& run, const std::vector<KernelSignature>& kernels);
    /// First the fitting; later one for each size and output that has been measured.
    std::optional<explain::Simulation> next(const Run& run);
    /// The answer to the last one.
    void take(Run& run, const explain::Counts& counts);

    /// Gives the points their bytes and notes, and the curves their unit. Returns the places of those that changed.
    /// At the end, a point that is still not counted is shown by its time.
    std::vector<std::size_t> settle(Run& run, bool isTheEnd = false) const;
    /// The buffers that need no upload.
    Strings unread() const;

private:
    /// A size, and the group of an output.
    using Key = std::pair<X, double>;
    struct Counted {
        std::optional<double> bytes;
        Notes notes;
        std::optional<Strings> unread;
    };

    Counted countedOf(const explain::Counts& counts) const;

    std::size_t m_kernel;
    bool m_wasInspected = false;
    bool m_needsFitting = false;
    std::optional<KernelSignature> m_signature;
    KernelSetup m_unfitted;
    std::string m_fit;     ///< what fitting has changed
    std::string m_problem; ///< why nothing can be counted
    Key m_asked;
    std::map<Key, Counted> m_counted;
};

} // namespace clscope
