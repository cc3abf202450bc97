// A buffer or image of a user's kernel: filled, fenced by guard bytes, restored, and compared with a reference.
#pragma once

#include "kernel/launch/contents.h"
#include "measure/bench.h"
#include "measure/outcomes.h"

namespace clscope {

/// No configuration may do this, not even one that we only offered.
struct OutOfBounds : Mismatch {
    using Mismatch::Mismatch;
};

class OwnBuffer : public BufferContents {
public:
    /// What a launch left in it.
    struct Output {
        std::shared_ptr<std::byte> bytes; ///< null if nothing is expected
        Bytes changed = 0;                ///< from the initial contents
        Bytes firstChange = 0;
        Bytes lastChange = 0;
        /// Of a typical number, so that a result near zero is not held to more digits than the rest.
        double magnitude = 0;
        double rounding = 0; ///< how far its numbers may be from the true ones
    };

    /// Allocates and fills it. Throws Skipped or InputError.
    OwnBuffer(DeviceBench& bench, KernelArgument argument, const BufferSetting& setting, const Numbers& problem);

    cl_mem get() const { return m_inner.get(); }
    const std::byte* initial() const { return m_initial.get(); }

    /// Gives its random floats either sign, and sizes from small to large.
    void widen();
    /// Enqueues a copy of the initial contents over whatever the kernel left.
    void restore() const;
    /// These enqueue a transfer of all of it.
    void write(const std::byte* from) const;
    void read(std::byte* to) const;
    /// Overwrites all of it on the device, so that an upload that is lost or cut short shows.
    void spoil() const;
    /// Throws Mismatch unless it holds the initial contents.
    void checkUploaded() const;
    /// Fills the guards with zeros, or with numbers like its own. No one filling shows every kind of write.
    void armGuards(bool zeros);

    /// Takes what the buffer holds now as right. Returns the bytes that differ from the initial contents.
    Bytes adoptOutput();
    /// The same for a file, which may stop where the kernel does. Throws Skipped or InputError.
    void adoptFile(const std::string& path);
    const Output& expected() const { return m_expected; }
    void expect(Output output) { m_expected = std::move(output); }
    /// Lets it hold a result for each work-group, however many there are: their sums, or with `extremes` their least
    /// or greatest.
    void allowPartialResults(bool extremes);
    /// How many work-groups share out the whole problem in the coming launches; 0 unless that is the same at any size.
    void expectGroups(std::uint64_t count) { m_groups = count; }
    /// Whether it has passed a check only as other partial results of the same whole.
    bool wasComparedInTotal() const { return m_wasComparedInTotal; }
    /// Whether all that was adopted lies at the ends of the input's random floats, and begins with one of them.
    bool holdsExtremesOf(const OwnBuffer& input) const;
    /// For a launch that leaves it as it was. Expects those contents, and from here on starts from zeros wherever
    /// `launch` writes them anew.
    void clearWhatIsRewritten(const std::function<void()>& launch, double tolerance);
    /// Saves the initial contents, or else the present ones, as STEM.bin; an image also as STEM.png. Throws SaveError.
    void dump(const std::string& stem, bool initially) const;

    /// These throw Mismatch, naming the argument.
    void checkGuards() const;
    /// All of it, or where the adopted changes begin and end.
    void checkOutput(bool whole, double tolerance, const std::string& reference) const;
    void checkBytes(const std::byte* found, Bytes offset, Bytes size, double tolerance,
                    const std::string& reference) const;

private:
    std::shared_ptr<std::byte> hostMemory() const;
    void allocate();
    void upload() const;
    /// Blocks. Of an image it reads all.
    const std::byte* fetch(Bytes offset, Bytes size) const;
    void describeExpected();
    bool agreesInTotal(const std::byte* found, double tolerance) const;
    std::string placeOf(Bytes offset) const;

    DeviceBench& m_bench;
    std::vector<std::byte> m_guard;
    cl::Mem m_fenced;
    cl::Mem m_inner;
    cl::Mem m_pristine;
    std::shared_ptr<std::byte> m_initial;
    std::shared_ptr<std::byte> m_found;
    Output m_expected;
    bool m_mayBePartial = false;
    bool m_mayBeExtremes = false;
    std::uint64_t m_groups = 0;
    mutable bool m_wasComparedInTotal = false;
};

} // namespace clscope
