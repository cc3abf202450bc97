// What the experiments say about themselves. Forms, help, tables, charts and advice are driven by this alone.
#pragma once

#include "model/text.h"

#include <array>
#include <cstdint>
#include <map>

namespace clscope {

using Numbers = std::map<std::string, double>;

enum class Axis {
    None,
    Size,   ///< bytes, chosen by the preset or named by the user
    Offset, ///< bytes, chosen by the experiment
    Count,
};

enum class Picture { Curves, Bars, Phases, Matrix, Checks, HeatMap };

/// Which point stands for a whole curve.
enum class Headline {
    Best,
    Last,     ///< the largest x
    Uncached, ///< the largest x, if it is past the caches
};

enum class ParameterKind { Integer, Real, Size, Switch };

struct ParameterInfo {
    std::string name;
    std::string help;
    ParameterKind kind = ParameterKind::Integer;
    double initial = 0;
    double least = 0;
    double most = 0;
    bool operator==(const ParameterInfo&) const = default;
};

/// What an experiment's figures mean to advice. Roles, traits and note codes are open sets: a results file may hold
/// ones that this version lacks, and must keep them. So they are named strings, not enums.
namespace role {
inline constexpr const char* upload = "upload";
inline constexpr const char* download = "download";
inline constexpr const char* duplex = "duplex";
inline constexpr const char* launch = "launch";
inline constexpr const char* build = "build";
inline constexpr const char* endToEnd = "end-to-end";
inline constexpr const char* setup = "setup";
inline constexpr const char* memoryBandwidth = "memory-bandwidth";
inline constexpr const char* memoryLatency = "memory-latency";
inline constexpr const char* roofline = "roofline";
inline constexpr const char* stream = "stream";
inline constexpr const char* deadline = "deadline";
inline constexpr const char* rectangles = "rectangles";
inline constexpr const char* images = "images";
inline constexpr const char* numa = "numa";
inline constexpr const char* migration = "migration";
inline constexpr const char* usm = "usm";
inline constexpr const char* hostAtomics = "host-atomics";
inline constexpr const char* atomics = "atomics";
inline constexpr const char* arithmetic = "arithmetic";
inline constexpr const char* sustained = "sustained";
inline constexpr const char* replay = "replay";
inline constexpr const char* ownKernel = "own-kernel";
inline constexpr const char* timeline = "timeline";
} // namespace role

/// What a variant asks of a program that uses it, or offers.
namespace trait {
inline constexpr const char* pinned = "pinned";                  ///< pays for pinning once
inline constexpr const char* ownAllocation = "own-allocation";   ///< the program must choose where its data lives
inline constexpr const char* spansPlatforms = "spans-platforms"; ///< pairs devices that share no context
inline constexpr const char* baseline = "baseline";              ///< the plain way, which others are held against
inline constexpr const char* readsBack = "reads-back";           ///< among uploads, one that goes the other way
inline constexpr const char* overlapped = "overlapped";          ///< transfers and kernels may run at once
} // namespace trait

/// The coordinates that hold a work-group's sides.
inline constexpr std::array groupCoordinates{"local_x", "local_y", "local_z"};

struct VariantInfo {
    std::string name;
    std::string title;
    std::string calls; ///< how a program does the same
    std::string unit;
    Strings traits;
    Numbers coordinates; ///< its place on axes other than x
    std::string panel;   ///< variants with the same one share a heat map
    bool operator==(const VariantInfo&) const = default;
};

struct ExperimentInfo {
    std::string id;
    std::string title;
    std::string measures;
    std::string reading;
    std::string counting;
    std::string unit = "GB/s"; ///< empty for a pass/fail check
    Axis axis = Axis::Size;
    std::string axisLabel = "Size";
    Picture picture = Picture::Curves;
    Headline headline = Headline::Best;
    std::string role;
    bool pairs = false;         ///< runs on ordered pairs of devices
    bool onlyIfNamed = false;   ///< left out of "everything", except by the thorough preset
    bool listsVariants = false; ///< they are not alternatives, so a summary shows each
    int method = 1;
    Strings phases;
    std::vector<ParameterInfo> parameters;
    std::string family; ///< its title
    Strings jobs;       ///< the one-click selections that include it
    std::vector<VariantInfo> variants;
    bool endures = false; ///< its x is time under load: it has one pass, and runs only if its own id is named

    bool operator==(const ExperimentInfo&) const = default;
};

/// The family of the experiments that are made from a user's own kernels.
inline constexpr const char* userFamily = "user";

using Catalogue = std::vector<ExperimentInfo>;

/// Whether it is made from a user's own kernel.
bool isUsersOwn(const ExperimentInfo& experiment);
/// What stands before the first full stop of an id.
std::string familyOf(std::string_view experimentId);
/// Reads a value for the parameter. Throws InputError.
double parseParameter(const ParameterInfo& parameter, std::string_view text);
std::string formatParameter(const ParameterInfo& parameter, double value);
/// "a whole number from 1 to 256"
std::string acceptedValues(const ParameterInfo& parameter);

} // namespace clscope
