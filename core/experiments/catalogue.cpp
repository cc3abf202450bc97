#include "experiments/catalogue.h"

namespace clscope {

// Each is defined in the file of its name. A new file needs its line here, and nothing else.
#define EXPERIMENT_FILES(FILE)                                                                                         \
    FILE(transfer)                                                                                                     \
    FILE(transferCosts)                                                                                                \
    FILE(transferShapes)                                                                                               \
    FILE(transferNuma)                                                                                                 \
    FILE(copy)                                                                                                         \
    FILE(migrate)                                                                                                      \
    FILE(svmTransfer)                                                                                                  \
    FILE(svmLists)                                                                                                     \
    FILE(svmAtomics)                                                                                                   \
    FILE(usm)                                                                                                          \
    FILE(vectorAdd)                                                                                                    \
    FILE(endToEnd)                                                                                                     \
    FILE(asyncCopy)                                                                                                    \
    FILE(kernelCosts)                                                                                                  \
    FILE(memoryBandwidth)                                                                                              \
    FILE(memoryLatency)                                                                                                \
    FILE(memoryAccess)                                                                                                 \
    FILE(memoryScatter)                                                                                                \
    FILE(memoryAtomics)                                                                                                \
    FILE(computePeak)                                                                                                  \
    FILE(computeMath)                                                                                                  \
    FILE(roofline)                                                                                                     \
    FILE(stream)                                                                                                       \
    FILE(driverChecks)

#define DECLARE(name) Experiments name##Experiments();
EXPERIMENT_FILES(DECLARE)

namespace {

/// Fills in what follows from the family.
void complete(Experiment& experiment)
{
    static const std::map<std::string, std::pair<std::string, std::string>> families{
        {"transfer", {"Transfers", "Moving data"}},       {"copy", {"Copies", "Moving data"}},
        {"migrate", {"Migration", "Moving data"}},        {"svm", {"Shared virtual memory", "SVM"}},
        {"usm", {"Unified shared memory", "SVM"}},        {"kernel", {"Kernels", "Running kernels"}},
        {"memory", {"Device memory", "Hardware limits"}}, {"compute", {"Arithmetic", "Hardware limits"}},
        {"stream", {"Streams", "Moving data"}},           {"check", {"Driver checks", "Driver health"}}};
    auto& info = experiment.info;
    const auto& [title, job] = families.at(familyOf(info.id));
    info.family = title;
    if (!info.onlyIfNamed)
        addOnce(info.jobs, info.pairs ? "Several devices" : job);
    for (auto& variant : experiment.variants)
        if (variant.info.unit.empty())
            variant.info.unit = info.unit;
}

} // namespace

Experiments builtInExperiments()
{
    Experiments all;
#define ADD(name) append(all, name##Experiments());
    EXPERIMENT_FILES(ADD)
    std::ranges::for_each(all, complete);
    return all;
}

} // namespace clscope
