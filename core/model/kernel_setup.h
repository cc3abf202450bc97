// A user's own kernel: what its program declares, how it is to be run, and the configurations that follow.
#pragma once

#include "model/catalogue.h"
#include "model/units.h"

#include <array>

namespace clscope {

/// More than these are searched, and not all tried.
inline constexpr std::size_t mostConfigurations = 256;
/// More than these run in heats.
inline constexpr std::size_t fewConfigurations = 32;
inline constexpr double defaultTolerance = 1e-4;

using Extent = std::array<std::uint64_t, 3>;

enum class ArgumentKind { Buffer, Local, Scalar, Unsupported, Image, Sampler };

/// A number, a vector or an array within an element.
struct StructMember {
    std::string name;
    Bytes offset = 0;
    Bytes laneSize = 0;
    Bytes lanes = 1;
    bool floating = false;
    bool isSigned = true;
};

struct KernelArgument {
    std::string name;
    std::string type; ///< as declared
    ArgumentKind kind = ArgumentKind::Unsupported;
    bool readOnly = false;
    Bytes size = 0;     ///< of one element
    Bytes laneSize = 0; ///< of one number in it; 0 for a structure
    bool floating = false;
    bool writeOnly = false;            ///< of an image
    std::vector<StructMember> members; ///< of a structure, as far as they could be found
};

/// The names of a kernel's limits, which are also among each point's metrics.
namespace limit {
inline constexpr const char* workGroup = "largest_work_group";
inline constexpr const char* multiple = "preferred_work_group_multiple";
inline constexpr const char* privateMemory = "private_memory_bytes";
inline constexpr const char* localMemory = "local_memory_bytes";
} // namespace limit
inline constexpr const char* operationsMetric = "operations";
/// The bytes that a launch moves, where they are known.
inline constexpr const char* trafficMetric = "traffic_bytes";
/// Configurations whose outputs agree have the same: the place among the variants of the first of them.
inline constexpr const char* outputGroupMetric = "output_group";
/// The same in two runs if the output was, to the last bit.
inline constexpr const char* outputHashMetric = "output_hash";

struct KernelSignature {
    std::string name;
    std::vector<KernelArgument> arguments;
    std::vector<std::uint64_t> requiredGroup; ///< empty unless the kernel demands one
    Numbers limits;                           ///< its work-group limits and the memory that it uses
    bool fromDriver = true;                   ///< or else its arguments are as they were declared to us
};

/// Everything is text as the user typed it. Empty means the default.
struct KernelSetup {
    std::string file;
    std::string savedAs; ///< the set-up file, if it came from one
    std::string source;  ///< with its includes in place
    std::string kernel;
    std::string options;
    Strings defines;        ///< NAME=VALUE,VALUE…
    Strings arguments;      ///< NAME=SETTING
    std::string global;     ///< one to three expressions, separated by commas
    std::string workGroups; ///< "auto,64..256" or "8..32x1..8"
    std::string operations; ///< per work-item
    std::string traffic;    ///< bytes per launch
    double tolerance = defaultTolerance;
    Strings conditions;       ///< that a configuration must meet
    Strings expected;         ///< NAME=FILE
    std::string reference;    ///< a configuration, or KERNEL[:GLOBAL]
    std::string parameters;   ///< as in the source, for a driver that does not tell them
    std::string offset;       ///< the launch's global offset
    double longestLaunch = 0; ///< seconds; 0 for what suits the device
    // Of a launch that was captured from a program.
    Bytes capturedSize = 0;    ///< of its largest buffer
    std::string capturedGroup; ///< "16x16" or "auto"
    bool isBinary = false;     ///< `file` is the driver's own binary
    std::string dumpTo;        ///< a folder. It is in no file, so that no file can have anything written.
    bool isSteady = false;     ///< the captured launch left every buffer as it was
    Strings chosen;            ///< the only configurations to run, by name: those that a search has come to

    bool isCaptured() const { return capturedSize > 0; }
    bool operator==(const KernelSetup&) const = default;
};

/// One work-group size with one value of each macro.
struct Configuration {
    VariantInfo info;
    Extent group{}; ///< all 0 for the driver's choice
    std::string options;
    Numbers macros;       ///< those whose value is a number
    bool offered = false; ///< we added it, so it is no failure if it does not suit the kernel
};

/// The first is the one that the others' gain is told against. Of too many it gives only some. Throws InputError.
std::vector<Configuration> configurationsOf(const KernelSetup& setup);
/// The options of each combination of macros, whatever the work-groups; of too many, only some. Throws InputError.
Strings buildOptionsOf(const KernelSetup& setup);
/// The kernel that the set-up's reference names; empty if it names a configuration, or nothing.
std::string referenceKernelOf(const KernelSetup& setup);
/// The one that the reference names, or else the first. Throws InputError.
Configuration referenceConfigurationOf(const KernelSetup& setup);

/// Whether they run in heats, or are searched. Throws InputError.
bool hasManyConfigurations(const KernelSetup& setup);
/// Whether there are too many to try all, or to try all within a budget. Throws InputError.
bool needsASearch(const KernelSetup& setup, bool hasBudget);

std::string kernelExperimentId(const KernelSetup& setup);
/// The experiment over sizes and configurations, then the timeline. Expects a completed set-up.
Catalogue kernelExperiments(const KernelSetup& setup);

/// The command's words after `clscope kernel`.
Strings kernelArguments(const KernelSetup& setup);

} // namespace clscope
