// Finds the node or card that stands out from its like, over the results of a whole cluster.
#pragma once

#include "analysis/document.h"

namespace clscope {

struct Outlier {
    std::string host;
    std::string device;
    std::string curve;
    std::optional<double> ratio; ///< its speed over that of its like; none if it fails where they pass
    std::string reason;
};

struct Outliers {
    std::size_t devices = 0; ///< those that had at least two others of their model to be held against
    std::vector<Outlier> found;

    bool anySlow() const;
};

/// Takes time linear in the number of runs.
Outliers findOutliers(const Runs& runs, double thresholdPercent);
Document outliersDocument(const Outliers& outliers);
std::string outliersJson(const Outliers& outliers);

} // namespace clscope
