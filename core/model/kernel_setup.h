// A user's own kernel: what its program declares, how it is to be run, and the configurations that follow.
#pragma once

#include "model/catalogue.h"

#include "model/units.h"
#include <array>

namespace clscope {

inline constexpr std::size_t mostConfigurations = 256;
inline constexpr double defaultTolerance = 1e-4;

using Extent = std::array<std::uint64_t, 3>;

enum class ArgumentKind { Buffer, Local, Scalar, Unsupported };

struct KernelArgument {
    std::string name;
    std::string type; ///< as declared
    ArgumentKind kind = ArgumentKind::Unsupported;
    bool readOnly = false;
    Bytes size = 0;     ///< of one element
    Bytes laneSize = 0; ///< of one number in it; 0 for a structure
    bool floating = false;
};

/// The names of a kernel's limits, which are also among each point's metrics.
namespace limit {
inline constexpr const char* workGroup = "largest_work_group";
inline constexpr const char* multiple = "preferred_work_group_multiple";
inline constexpr const char* privateMemory = "private_memory_bytes";
inline constexpr const char* localMemory = "local_memory_bytes";
} // namespace limit
inline constexpr const char* operationsMetric = "operations";

struct KernelSignature {
    std::string name;
    std::vector<KernelArgument> arguments;
    std::vector<std::uint64_t> requiredGroup; ///< empty unless the kernel demands one
    Numbers limits;                           ///< its work-group limits and the memory that it uses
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
    bool operator==(const KernelSetup&) const = default;
};

/// One work-group size with one value of each macro.
struct Configuration {
    VariantInfo info;
    Extent group{}; ///< all 0 for the driver's choice
    std::string options;
    Numbers macros; ///< those whose value is a number
};

/// The first is the one that the others are checked against. Throws InputError.
std::vector<Configuration> configurationsOf(const KernelSetup& setup);

/// The experiment over sizes and configurations, then the timeline. Expects a completed set-up.
Catalogue kernelExperiments(const KernelSetup& setup);

/// The command's words after `clscope kernel`.
Strings kernelArguments(const KernelSetup& setup);

} // namespace clscope
