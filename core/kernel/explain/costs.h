// Counts over rates: the seconds that each line asks of each part of a device, and what each cause adds to them.
// A kernel takes a little longer than its busiest part. The bound, every share and every speed-up come from here.
#pragma once

#include "kernel/counts/counts.h"
#include "kernel/explain/rates.h"

#include <bitset>

namespace clscope::explain {

enum class Limit {
    Memory,
    CacheReads,
    CacheWrites,
    CacheLines,
    LocalMemory,
    Arithmetic,
    Doubles,
    Atomics,
    Latency,
    Groups,
    Images
};
inline constexpr std::size_t limitCount = 11;

/// Of two that gain as much, the earlier ranks first.
enum class Cause {
    Uncoalesced,
    BankConflicts,
    AtomicContention,
    DoublePrecision,
    SlowMath,
    PrivateMemory,
    LowOccupancy,
    Divergence,
    RepeatedLoads,
    NotVectorised
};
inline constexpr std::size_t causeCount = 10;
using Fixed = std::bitset<causeCount>;

struct Cost {
    unsigned line;
    Limit limit;
    double seconds;
    std::map<Cause, double> left;   ///< the share that stays once a cause is fixed
    std::optional<Cause> comesWith; ///< it is the price of that fix
    const Access* access = nullptr; ///< what it is the cost of
    const Arithmetic* arithmetic = nullptr;

    double secondsWith(const Fixed& fixed) const;
};

/// What the real compiler says of the kernel.
struct Resources {
    std::optional<double> registers;
    std::optional<double> privateBytes; ///< arrays and spills, of a work-item
    std::optional<double> spilledBytes;
    std::optional<double> localBytes;
    std::optional<bool> isVectorised;
};

struct Occupancy {
    double groupsPerUnit = 1; ///< that fit at once
    double share = 1;         ///< of the work-items that the device could hold
    enum class Reason { Full, FewGroups, SmallGroups, LocalMemory, Registers } reason = Reason::Full;
};

struct Costs {
    /// The counts must outlive it.
    Costs(const Counts& counts, const Architecture& architecture, double units, const Resources& resources,
          Rates& rates);

    /// Limits that share their hardware give their sum. `line` narrows it to one.
    double secondsOf(Limit limit, const Fixed& fixed = {}, std::optional<unsigned> line = {}) const;
    /// Of the busiest hardware, the limit that asks most of it.
    Limit bound(const Fixed& fixed = {}) const;
    double seconds(const Fixed& fixed = {}) const;

    std::vector<Cost> all;
    bool isCpu;
    double launchSeconds;
    double memoryBytes = 0; ///< that must cross the memory's bus
    double memoryRate = 0;
    Occupancy occupancy;
};

/// Whether its lanes are spread out further than the rows of their group, or a bad alignment, explain.
bool isUncoalesced(const Access& access, const Counts& counts, const Architecture& architecture);

/// What the two halves of the model share.
struct Model {
    const Counts& counts;
    const Architecture& architecture;
    double units;
    const Resources& resources;
    Rates& rates;
    Costs& costs;

    /// Adds it, with what any work of a warp gains from full warps and busy units. `packing` is the share of its warps
    /// that would be left without divergence.
    void addOfWarps(Cost cost, double packing) const;
    /// How many times the groups must take turns on the device.
    double waves() const;
};

void addAccessCosts(const Model& model);
void addArithmeticCosts(const Model& model);

} // namespace clscope::explain
