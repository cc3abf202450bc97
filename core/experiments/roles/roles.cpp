#include "experiments/roles/roles.h"

namespace clscope {

Strings experimentsInRoles(const Strings& roles)
{
    // A test holds this against the catalogue.
    static constexpr std::pair<const char*, const char*> cast[]{{"transfer.h2d", role::upload},
                                                                {"transfer.d2h", role::download},
                                                                {"transfer.duplex", role::duplex},
                                                                {"transfer.setup", role::setup},
                                                                {"transfer.rect", role::rectangles},
                                                                {"transfer.image", role::images},
                                                                {"transfer.numa", role::numa},
                                                                {"migrate.host", role::migration},
                                                                {"svm.h2d", role::upload},
                                                                {"svm.d2h", role::download},
                                                                {"svm.atomics", role::hostAtomics},
                                                                {"usm.transfer", role::usm},
                                                                {"kernel.end-to-end", role::endToEnd},
                                                                {"kernel.build", role::build},
                                                                {"kernel.launch", role::launch},
                                                                {"kernel.command-buffer", role::replay},
                                                                {"memory.bandwidth", role::memoryBandwidth},
                                                                {"memory.latency", role::memoryLatency},
                                                                {"memory.atomics", role::atomics},
                                                                {"compute.peak", role::arithmetic},
                                                                {"compute.sustained", role::sustained},
                                                                {"compute.roofline", role::roofline},
                                                                {"stream.throughput", role::stream},
                                                                {"stream.paced", role::deadline}};
    Strings ids;
    for (const auto& [id, role] : cast)
        if (contains(roles, role))
            ids.emplace_back(id);
    return ids;
}

UsualCost usualCostOf(const std::string& experiment)
{
    // From runs on PoCL with two cores, with a cold cache and a warm one.
    static const std::map<std::string, UsualCost> all{{"transfer.h2d", {.sweeping = 1}},
                                                      {"transfer.d2h", {.sweeping = 0.8}},
                                                      {"transfer.duplex", {.sweeping = 2}},
                                                      {"memory.bandwidth", {1, 1, 0.1}},
                                                      {"compute.peak", {0.3, 1.05, 0.01}},
                                                      {"compute.roofline", {1.6, 0.85, 0.2}},
                                                      {"memory.image", {0.3, 0.1, 0.02}},
                                                      {"memory.local", {0.02, 0.35}},
                                                      {"memory.latency", {0.02, 0.25, 0.08}},
                                                      {"memory.stride", {0.02, 0.2, 0.03}},
                                                      {"memory.atomics", {0, 0.08}},
                                                      {"memory.scatter", {0.03, 0.1, 0.02}},
                                                      {"compute.math", {0.01, 0.08}},
                                                      {"kernel.async-copy", {0.01, 0.55}},
                                                      {"kernel.work-group", {0, 0.4, 0.02}},
                                                      {"kernel.vector-add", {0.03, 0.2}},
                                                      {"kernel.build", {0.08, 0.02, 0.03}},
                                                      {"migrate.host", {0.04, 0.2}},
                                                      {"svm.atomics", {0.03, 0.25}},
                                                      {"svm.lists", {0.01, 0.08}},
                                                      {"stream.throughput", {0.03, 0.06, 0.03}}};
    const auto found = all.find(experiment);
    return found != all.end() ? found->second : familyOf(experiment) == userFamily ? UsualCost{0.02, 0.2} : UsualCost();
}

const std::vector<Vital>& vitals()
{
    static const std::vector<Vital> all{{"Transfers", "transfer.h2d", nullptr, Bound::Link},
                                        {"Migration", "migrate.host", nullptr, Bound::Link},
                                        {"SVM", "svm.h2d", nullptr, Bound::Link},
                                        {"Memory", "memory.bandwidth", "read", Bound::Memory},
                                        {"Compute", "compute.peak", "fp32", Bound::Arithmetic},
                                        {"Launch cost", "kernel.launch", "round-trip", Bound::None}};
    return all;
}

std::string firstInRole(const std::string& role)
{
    return experimentsInRoles({role}).at(0);
}

} // namespace clscope
