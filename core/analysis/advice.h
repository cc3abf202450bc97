// Turns a run into answers. With too little data it says what to run; it never guesses.
#pragma once

#include "analysis/document.h"
#include "analysis/routes.h"

namespace clscope {

struct Question {
    std::optional<Bytes> size;
    bool ownAllocation = true;  ///< the program can choose how its data is allocated
    bool readBack = false;      ///< results are needed on the host
    std::optional<double> rate; ///< frames a second
    double kernelSeconds = 0;   ///< for each frame

    /// A frame's two directions are chosen apart, and at its own size.
    bool isWholeJob() const { return readBack && !rate; }
    const char* routeRole() const { return isWholeJob() ? role::endToEnd : role::upload; }
};

struct RouteChoice {
    const Series* series;
    Expectation time;
    bool tiesWithBest;
};

/// The routes that suit the question and cover its size, fastest first.
std::vector<RouteChoice> rankRoutes(const Run& run, const std::string& deviceId, const Question& question);
/// The same for the experiments of a role.
std::vector<RouteChoice> rankRoutes(const Run& run, const std::string& deviceId, const Question& question,
                                    std::string_view role);
/// The simplest of those that tie for first place: the plain way, or else one that needs no special memory.
const RouteChoice& recommendedOf(const Run& run, const std::vector<RouteChoice>& ranking);
/// The plan that measures the question's routes at exactly its size.
Plan planToAnswer(const Run& run, const std::string& deviceId, const Question& question);

/// For the question's size, if it has one; otherwise for all sizes.
Document adviceOn(const Run& run, const Question& question);
std::string adviceJson(const Run& run, const Question& question);

/// A device's series in the experiments of a role, that have any figure and are reliable.
std::vector<const Series*> seriesInRole(const Run& run, const std::string& deviceId, std::string_view role);
/// The one of those whose variant has the trait, or null.
const Series* seriesWithTrait(const Run& run, const std::vector<const Series*>& series, std::string_view trait);

} // namespace clscope
