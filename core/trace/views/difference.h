// What changed between two traces of a program.
#pragma once

#include "trace/views/profile.h"

namespace clscope::trace {

/// One kernel, route or finding, on either side or both.
struct Difference {
    struct Side {
        std::uint64_t count = 0;
        std::optional<double> seconds; ///< for a finding, its saving
        bool minor = false;
    };
    std::string name;
    std::optional<Side> base;
    std::optional<Side> current;
};

/// Each list has the largest change first.
struct Differences {
    std::vector<Difference> time;
    std::vector<Difference> findings;
    std::vector<Difference> kernels;
    std::vector<Difference> transfers;
};

Differences differencesOf(const Profile& base, const Profile& current);
/// Without the heading and the verdict.
Document differenceTables(const Profile& base, const Profile& current);
Document differenceDocument(const Profile& base, const Profile& current);
std::string differenceJson(const Profile& base, const Profile& current);

/// Warnings, if the two are of different programs or devices.
Document mismatchesOf(const Profile& base, const Profile& current);

} // namespace clscope::trace
