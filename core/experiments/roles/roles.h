// Which built-in experiments play a role, for advice that must name one that a run lacks.
// It is a room of its own, so that code that links no OpenCL can ask.
#pragma once

#include "model/catalogue.h"

namespace clscope {

/// Their ids, in the catalogue's order.
Strings experimentsInRoles(const Strings& roles);
std::string firstInRole(const std::string& role);

/// The seconds that one curve of an experiment takes on a small CPU, beyond its share of the preset's time.
struct UsualCost {
    double racing = 0;    ///< kernel shapes, in its first pass
    double compiling = 0; ///< in its first pass, where the driver's cache lacks its kernels
    double eachPass = 0;  ///< of a quick run
    double sweeping = 0;  ///< not seconds, but how much it moves against an upload at each size
};

UsualCost usualCostOf(const std::string& experiment);

/// The experiments whose rates explain a kernel. That depends on just what each counts, so no role can stand for them.
namespace rate_of {
inline constexpr const char* memory = "memory.bandwidth";
inline constexpr const char* latency = "memory.latency";
inline constexpr const char* scattering = "memory.scatter";
inline constexpr const char* localMemory = "memory.local";
inline constexpr const char* images = "memory.image";
inline constexpr const char* arithmetic = "compute.peak";
inline constexpr const char* functions = "compute.math";
inline constexpr const char* groups = "kernel.work-group";
inline constexpr const char* launching = "kernel.launch";
} // namespace rate_of

/// What bounds a figure.
enum class Bound { Link, Memory, Arithmetic, None };

/// One of the figures that together give a device's whole picture.
struct Vital {
    const char* title;
    const char* experiment;
    const char* variant; ///< null for the best
    Bound bound;
};

const std::vector<Vital>& vitals();

} // namespace clscope
