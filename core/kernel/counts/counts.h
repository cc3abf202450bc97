// What the simulator is asked, and what it counts. Every count is scaled to the whole launch.
// A warp is the work-items that a device runs together; on a CPU, one. Lines are those of the set-up's whole source.
#pragma once

#include "kernel/counts/architecture.h"
#include "model/kernel_setup.h"

#include <optional>

namespace clscope::explain {

struct Simulation {
    KernelSetup setup; ///< completed
    KernelSignature kernel;
    Bytes size = 0;                   ///< 0 for the problem's own, or else a usual one
    std::vector<std::uint64_t> group; ///< the driver's choice, where the set-up leaves it one and that is known
    Architecture architecture;
    std::string configuration; ///< its name; empty for the reference
    double effort = 1;         ///< of the usual budget of instructions
    bool fitsGuesses = false;  ///< rather than count, at a size of its own choosing
    bool allowsHalos = false;  ///< fitting may add a few elements to a buffer that is read past its end
};

enum class Space { Global, Constant, Local, Private, Image };
enum class AccessKind { Load, Store, Atomic };

/// What one line does to one buffer. A request is one instruction of one warp.
struct Access {
    unsigned line = 0;
    std::string buffer;
    Space space = Space::Global;
    AccessKind kind = AccessKind::Load;
    double requests = 0;
    double leastRequests = 0; ///< if each group's busy work-items were packed into whole warps
    double lanes = 0;
    double bytes = 0;
    // Summed over the requests. The least is what their distinct bytes would need side by side.
    double sectors = 0;
    double leastSectors = 0;
    double lines = 0;
    double leastLines = 0;
    double passes = 0; ///< one after another: for a bank, a constant, or an atomic's word
    double leastPasses = 0;
    // What its work-group had not touched before.
    double newBytes = 0;
    double newSectors = 0;
    double newBursts = 0;
    double irregularLines = 0; ///< of those, the lines that follow no stride
    double repeats = 0;        ///< lanes that used the same address as the last time
    double jumps = 0;          ///< on a CPU: lines that are neither in its first cache nor next to one that is
    double crowding = 0;       ///< of atomics: the chance that two from different groups go to one line
    unsigned width = 0;        ///< a lane's bytes in `pattern`
    std::vector<std::optional<Bytes>> pattern; ///< each lane's offset in its worst request; nothing for an idle lane
};

/// The least that memory delivers.
inline constexpr Bytes burst = 64;

namespace operation {
inline constexpr const char* fp16 = "fp16";
inline constexpr const char* fp32 = "fp32";
inline constexpr const char* fp64 = "fp64";
inline constexpr const char* int32 = "int32";
inline constexpr const char* control = "control"; ///< branches and barriers
inline constexpr const char* access = "access";
/// Addressing and counting, of which compilers keep very different amounts.
inline constexpr const char* index = "index";
} // namespace operation

/// One kind of arithmetic on one line.
struct Arithmetic {
    unsigned line = 0;
    std::string operation;     ///< one of the above, or a function's curve, such as fp64-pow
    std::string function;      ///< as the source names it
    bool hasPlainForm = false; ///< a power that a few multiplications would give
    double instructions = 0;   ///< of warps
    double leastInstructions = 0;
    double lanes = 0;
    double elements = 0; ///< instructions, times the width of their vectors
    double flops = 0;    ///< of work-items. A multiply-add is two, and a function one.
};

struct BufferUse {
    std::string name;
    Bytes size = 0;
    Bytes span = 0; ///< from the first byte that was touched to the last
    Bytes first = 0;
    Bytes reach = 0;            ///< the end of the last access, even if that lies past its own
    bool isStoredAlike = false; ///< every group begins its stores at the same place
};

/// A typical group's longest run of steps that each need the one before.
struct Chain {
    double arithmetic = 0;
    double nearLoads = 0; ///< from local memory or the first cache
    double farLoads = 0;
};

struct KernelError {
    std::string code;
    unsigned line = 0;
    std::string text; ///< {} stands for the other line
    unsigned otherLine = 0;
};

struct Counts {
    std::string problem; ///< why there are none. Errors may have been found all the same.
    unsigned problemLine = 0;
    Strings notes;
    Bytes size = 0;
    std::vector<std::uint64_t> global;
    std::vector<std::uint64_t> group;
    std::uint64_t groups = 0;
    std::uint64_t simulatedGroups = 0;
    bool loopsWereCut = false;
    bool storesDoubles = false;
    unsigned kernelLine = 0;
    Bytes localBytes = 0;
    Bytes privateBytes = 0;
    std::vector<Access> accesses;
    std::vector<Arithmetic> arithmetic;
    std::vector<BufferUse> buffers;
    Chain chain;
    std::vector<KernelError> errors;
    double busyShare = 1; ///< of the work-items: those that touch any memory but their own
    // What fitting the guesses has changed.
    Strings fittedArguments;
    std::string fittedGlobal;

    double groupItems() const;
};

// Both sides are of one build, so these are no stored format. Reading throws InputError.
std::string encode(const Simulation& simulation);
std::string encode(const Counts& counts);
Simulation decodeSimulation(std::string_view text);
Counts decodeCounts(std::string_view text);

const char* nameOf(Space space);
const char* nameOf(AccessKind kind);

} // namespace clscope::explain
